#include "compile/languages.h"

#include "compile/fortran.h"
#include "compile/python_imports.h"
#include "launch/words.h"

#include <stdlib.h>
#include <unistd.h>

/* nvcc includes the runtime's header unasked. */
static void scan_cuda(struct case_file *source)
{
    case_file_scan_includes(source);
    texts_add_once(&source->headers, library_named("cuda")->build.headers[0]);
}

/* clang-format off */
#define WORDS(...) (const char *const[]){__VA_ARGS__, NULL}

/* The suffixes are those that the compilers take. */
static const struct language languages[] = {
    {
        "C", WORDS(".c"), "c", LANGUAGE_C, case_file_scan_includes,
        .variable = "CC", .program = "cc",
    },
    {
        "C++", WORDS(".cpp", ".cc", ".cxx", ".C", ".CPP"), "cpp", LANGUAGE_C,
        case_file_scan_includes,
        .variable = "CXX", .program = "c++",
    },
    {
        "CUDA", WORDS(".cu"), "cuda", LANGUAGE_CUDA, scan_cuda,
        .variable = "CUDACXX", .program = "nvcc",
    },
    {
        /* A module can be read only by a compiler like the one that wrote it. */
        "Fortran", WORDS(".f90", ".F90", ".f95", ".F95", ".f03", ".F03", ".f08", ".F08", ".f", ".F"),
        "fortran", LANGUAGE_FORTRAN, fortran_scan,
        .variable = "FC", .program = "gfortran", .conda = "gfortran",
    },
    {
        "Python", WORDS(".py"), "python", LANGUAGE_PYTHON, python_scan,
        .variable = "PYTHON", .program = "python3", .conda = "python",
    },
};
/* clang-format on */

const struct language *language_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        FOR_EACH_WORD (suffix, languages[i].suffixes)
            if (text_ends_with(path, *suffix))
                return &languages[i];
    return NULL;
}

bool language_is(const char *path, enum language_kind kind)
{
    return language_of(path) && language_of(path)->kind == kind;
}

const char *language_titles(void)
{
    struct texts titles = {0};

    for (size_t i = 0; i + 1 < COUNT_OF(languages); i++)
        *LIST_PUSH(titles) = languages[i].title;
    return pool_printf("%s or %s", texts_join(titles, ", "),
                       languages[COUNT_OF(languages) - 1].title);
}

struct texts language_program(const struct language *language, const char *prefix)
{
    const char *own = prefix ? pool_printf("%s/bin/%s", prefix, language->program) : NULL;
    const struct texts chosen = words_of(getenv(language->variable));

    if (own && language->conda && access(own, X_OK) == 0)
        return TEXTS_OF(own);
    return chosen.count > 0 ? chosen : TEXTS_OF(language->program);
}
