#include "compile/compile.h"

#include "compile/flags.h"
#include "compile/fortran.h"
#include "compile/prefix.h"
#include "compile/python.h"
#include "launch/executable.h"
#include "launch/process.h"
#include "launch/tool.h"
#include "launch/words.h"
#include "support/files.h"

#include <stdlib.h>

#define LIBC_PARTS TEXTS_OF("-lm", "-ldl", "-lpthread", "-lrt")

static int check_words(const char *line)
{
    struct string_list words = {0};
    const int result = line ? words_split(line, &words) : 0;

    string_list_free(&words);
    return result;
}

bool compile_can_choose_mpi(const char *name)
{
    const struct library_spec *library = library_named(name);

    return library && library->implements && library->build.modules;
}

int compile_check_options(const struct compile_options *options)
{
    struct texts choices = TEXTS_OF(DEFAULT_MPI);

    FOR_EACH_LIBRARY (library)
        if (compile_can_choose_mpi(library->name))
            texts_add_once(&choices, library->name);
    if (options->mpi && !texts_contain(choices, options->mpi))
        return error_set("--mpi is %s, not '%s'", texts_join(choices, " or "), options->mpi);
    if (check_words(options->cflags) != 0)
        return error_prefix("--cflags");
    return check_words(options->libs) == 0 ? 0 : error_prefix("--libs");
}

bool compile_uses_mpi(const struct case_file *source, const struct compile_options *options)
{
    const enum need need = case_file_needs(source, library_named("mpi"));

    return need == NEED_YES || (need == NEED_PERHAPS && (options->has_ranks || options->mpi));
}

/* If that word completes "-LDIR" or "-L DIR", the folder's absolute path. */
static const char *searched_folder(struct texts link, size_t index)
{
    const char *word = link.items[index];

    if (index > 0 && strcmp(link.items[index - 1], "-L") == 0)
        return pool_keep(realpath(word, NULL));
    return text_starts_with(word, "-L") ? pool_keep(realpath(word + strlen("-L"), NULL)) : NULL;
}

/* An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH and holds for dependencies too. */
static void add_link_flags(struct texts *command, struct texts link)
{
    texts_add(command, "-Wl,--allow-shlib-undefined,--disable-new-dtags");
    for (size_t i = 0; i < link.count; i++) {
        const char *folder = searched_folder(link, i);

        *LIST_PUSH(*command) = link.items[i];
        if (folder) {
            texts_add(command, "-Xlinker"); /* -Wl would split the path at its commas */
            texts_add(command, "-rpath=%s", folder);
        }
    }
    texts_add_all(command, LIBC_PARTS);
}

/* Last, since the header's folder may hold another version's headers. */
static int add_marks(struct texts *command, const struct case_file *source, const char *program)
{
    const bool is_fortran = source->language->kind == LANGUAGE_FORTRAN;
    const char *marks = pool_keep(
        path_of_installed(is_fortran ? INSTALLED_MARKS "/" FORTRAN_MARKS : "include/memslope.h"));

    if (!marks)
        return -1;
    if (source->language->kind == LANGUAGE_CUDA) /* nvcc has no -idirafter */
        texts_add_all(command, TEXTS_OF("-isystem", pool_keep(path_parent(marks))));
    else if (!is_fortran)
        texts_add_all(command, TEXTS_OF("-idirafter", pool_keep(path_parent(marks))));
    else /* or its modules would be written to the working folder */
        texts_add(command, "-J%s", (char *)pool_keep(path_parent(program)));
    if (fortran_needs_marks(source))
        *LIST_PUSH(*command) = marks;
    return 0;
}

/* The runtime is the shared one, so that a result has its version, and a scan can change it. */
static int add_nvcc_flags(struct executable *executable, const struct case_file *source)
{
    static const char special[] = "$`\"\\";
    const char *path = strpbrk(source->path, special) ? source->path : executable->path;

    if (strpbrk(path, special))
        return error_set("nvcc passes names through a shell, so they may have none of %s: %s",
                         special, path);
    texts_add_all(&executable->command,
                  TEXTS_OF("-forward-unknown-to-host-compiler", "-cudart=shared"));
    return 0;
}

static int make_command(struct executable *executable, const struct case_file *source,
                        const struct flags *flags)
{
    struct texts *command = &executable->command;

    if (source->language->kind == LANGUAGE_CUDA && add_nvcc_flags(executable, source) != 0)
        return -1;
    /* Not optimised: a compiler may remove a malloc() whose result is never used. */
    texts_add(command, "-g");
    texts_add_all(command, flags->compile);
    if (add_marks(command, source, executable->path) != 0)
        return -1;
    texts_add(command, "%s%s", *source->path == '-' ? "./" : "", source->path);
    texts_add_all(command, TEXTS_OF("-o", executable->path));
    add_link_flags(command, flags->link);
    return 0;
}

static int explain_failure(const struct case_file *source, const char *log)
{
    const char *line = tool_telling_line(log);
    const char *hint = strstr(line, "undefined reference") ? "; --libs names other libraries" : "";

    error_set("%s does not compile: %s%s", source->path, line, hint);
    FOR_EACH_LIBRARY (library)
        FOR_EACH_WORD (module, library->build.fortran.uses)
            if (strstr(line, pool_printf("open module file '%s.mod'", *module)))
                return error_set("%s uses the module %s, which was not found: install it (apt: "
                                 "%s), or give --prefix, --conda or --cflags",
                                 source->path, *module,
                                 library->build.fortran.apt ? library->build.fortran.apt
                                                            : library->build.apt);
    FOR_EACH_LIBRARY (library)
        if (case_file_needs(source, library) && strstr(line, library->build.headers[0]) &&
            (strstr(line, "No such file") || strstr(line, "not found")))
            error_set("%s includes %s, and %s was not found: install it (apt: %s), or give "
                      "--prefix, --conda or --cflags",
                      source->path, library->build.headers[0],
                      library->build.title ? library->build.title : library->title,
                      library->build.apt);
    return -1;
}

static int check_library(struct texts loaded, const char *name, const char *prefix)
{
    const char *start = pool_printf("lib%s.so", name);

    FOR_EACH (path, loaded)
        if (text_starts_with(basename(*path), start) && !prefix_holds_library(prefix, *path))
            return error_set("the program would load %s, not the lib%s of %s%s", *path, name,
                             prefix, getenv("LD_PRELOAD") ? "; LD_PRELOAD is set" : "");
    return 0;
}

/* Or else every version would be the system's, and give the same verdict. */
static int check_origin(const struct executable *executable, const struct flags *flags,
                        const char *prefix)
{
    const char *foreign = NULL;
    bool links_own = false, loads_own = false;

    FOR_EACH (word, flags->link) {
        const bool is_library = text_starts_with(*word, "-l") && !texts_contain(LIBC_PARTS, *word);
        const char *name = is_library ? *word + strlen("-l") : NULL;
        const bool is_own = name && prefix_find_library(prefix, name);

        if (is_own && check_library(executable->libraries, name, prefix) != 0)
            return -1;
        links_own |= is_own || text_starts_with(*word, prefix);
        if (!is_own && !foreign)
            foreign = name;
    }
    FOR_EACH (path, executable->libraries)
        loads_own |= prefix_holds_library(prefix, *path);
    if (foreign && !links_own && !loads_own)
        return error_set("%s has no lib%s, so the system's would be measured", prefix, foreign);
    if (!loads_own && !flags->header_from_prefix && (foreign || !links_own))
        return error_set("the program uses no header or library of %s", prefix);
    return 0;
}

static int run_compiler(struct executable *executable, const struct case_file *source)
{
    /* Its messages are searched, so they must be in English. */
    struct tool compiler = {executable->command, .setting = "LC_ALL=C"};

    if (tool_run(&compiler) != 0)
        return error_prefix("no compiler (%s names one)", source->language->variable);
    executable->log = compiler.output;
    if (process_interrupt())
        return error_set("memslope was interrupted while %s was being compiled", source->path);
    return compiler.status == 0 ? 0 : explain_failure(source, compiler.output);
}

int compile_case(const struct case_file *source, const struct compile_options *options,
                 const char *prefix, const char *folder, struct executable *executable)
{
    const char *name = basename(source->path), *dot = strrchr(name, '.');
    const size_t stem = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    struct string_list loaded = {0};
    struct flags flags;

    if (check_words(getenv(source->language->variable)) != 0)
        return error_prefix("%s", source->language->variable);
    if (prefix && strchr(prefix, ':'))
        return error_set("the loader cannot search a path with ':' in it: %s", prefix);
    if (source->language->kind == LANGUAGE_PYTHON)
        return python_prepare(source, options, prefix, executable);

    const char *program = pool_printf("%s/%.*s", folder, (int)stem, name);
    const struct texts compiler = language_program(source->language, prefix);
    *executable = (struct executable){program, texts_join(compiler, " "),
                                      .words = TEXTS_OF(program), .command = compiler};
    if (flags_find(&flags, source, options, prefix) != 0 ||
        make_command(executable, source, &flags) != 0 || run_compiler(executable, source) != 0)
        return -1;
    executable_libraries(executable->path, &loaded);
    executable->libraries = texts_of_list(&loaded);
    string_list_free(&loaded);
    return prefix && strcmp(prefix, "/usr") != 0 ? check_origin(executable, &flags, prefix) : 0;
}
