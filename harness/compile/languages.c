#include "compile/languages.h"

#include "support/pool.h"

/* clang-format off */
#define WORDS(...) (const char *const[]){__VA_ARGS__, NULL}

/* The suffixes are those that the compilers take. */
static const struct language languages[] = {
    {
        "C", WORDS(".c"),
        .variable = "CC", .program = "cc",
    },
    {
        "C++", WORDS(".cpp", ".cc", ".cxx", ".C", ".CPP"),
        .variable = "CXX", .program = "c++",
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

const char *language_titles(void)
{
    struct texts titles = {0};

    for (size_t i = 0; i + 1 < COUNT_OF(languages); i++)
        *LIST_PUSH(titles) = languages[i].title;
    return pool_printf("%s or %s", texts_join(titles, ", "),
                       languages[COUNT_OF(languages) - 1].title);
}
