/*
 * A prefix is used through -I, -L and an RPATH alone: its h5cc or mpicc often names a compiler that
 * is not here, and few have pkg-config files. The system's libraries are found through pkg-config.
 */
#include "compile/flags.h"

#include "compile/fortran.h"
#include "compile/prefix.h"
#include "launch/launcher.h"
#include "launch/tool.h"
#include "launch/words.h"
#include "support/files.h"

#include <stdlib.h>
#include <unistd.h>

struct finder {
    struct flags *flags;
    const struct case_file *source;
    const struct compile_options *options;
    const char *prefix;
    const char *mpi;      /* which of the system's; NULL if the case uses none */
    const char *mpi_home; /* the prefix of the MPI that a chosen library was built on */
    bool has_prefix_mpi;  /* it is not the system's after all */
};

static void add_flag(struct texts *flags, const char *option, const char *value)
{
    texts_add_once(flags, pool_printf("%s%s", option, value));
}

static void search_prefix(struct flags *flags, const char *prefix)
{
    const struct texts folders = prefix_library_folders(prefix);

    add_flag(&flags->compile, "-I", pool_printf("%s/include", prefix));
    FOR_EACH (folder, folders)
        add_flag(&flags->link, "-L", *folder);
}

static bool ask_pkg_config(const char *question, const char *module, struct texts *flags)
{
    struct tool tool = {.words = TEXTS_OF("pkg-config", question, module)};

    if (tool_run(&tool) != 0 || tool.status != 0)
        return false;
    texts_add_all(flags, words_of(tool.output));
    return true;
}

static bool add_module(struct flags *flags, const char *module)
{
    if (compile_can_choose_mpi(module))
        module = library_named(module)->build.modules[0];
    return ask_pkg_config("--cflags", module, &flags->compile) &&
           ask_pkg_config("--libs", module, &flags->link);
}

static bool add_first_module(struct finder *finder, word_list modules)
{
    const char *mpi = finder->mpi ? finder->mpi : DEFAULT_MPI;

    FOR_EACH_WORD (module, modules)
        if (add_module(finder->flags, pool_keep(text_replace_all(*module, "{mpi}", mpi))))
            return true;
    return false;
}

/* Where a program on the PATH really is, or NULL. */
static const char *real_program(const char *name)
{
    const char *path = name ? pool_keep(path_find_program(name)) : NULL;

    return path ? pool_keep(realpath(path, NULL)) : NULL;
}

/* The one behind the mpicc on the PATH, or else the one that is installed. */
static const char *system_mpi(void)
{
    const char *wrapper = real_program("mpicc");
    const bool is_open_mpi = wrapper ? strstr(wrapper, "opal_wrapper") != NULL
                                     : !add_module(&(struct flags){0}, DEFAULT_MPI);

    return is_open_mpi ? mpi_family_name(MPI_FAMILY_OPEN_MPI) : DEFAULT_MPI;
}

static const char *grandparent(const char *path)
{
    return pool_keep(path_parent(pool_keep(path_parent(path))));
}

/* A parallel build's headers include mpi.h, and only the MPI that it was built on will do. */
static void follow_to_mpi(struct finder *finder, const char *file)
{
    enum mpi_family family;
    const char *mpi = finder->mpi_home ? NULL : pool_keep(mpi_linked_by(file, &family));

    if (mpi) {
        finder->mpi = mpi_family_name(family);
        finder->mpi_home = grandparent(mpi);
    }
}

static bool is_system(const char *prefix)
{
    return strcmp(prefix, "/usr") == 0 || strcmp(prefix, "/") == 0 ||
           text_starts_with(prefix, "/usr/lib") || text_starts_with(prefix, "/lib");
}

/* False if the prefix, which may be NULL, lacks the header or the library. */
static bool add_from_prefix(struct finder *finder, const struct library_spec *library,
                            const char *prefix)
{
    const char *folder = prefix ? prefix_find_header(prefix, library->build.headers[0]) : NULL;

    FOR_EACH_WORD (link, library->build.links) {
        const char *file = folder ? prefix_find_library(prefix, *link) : NULL;

        if (!file)
            continue;
        search_prefix(finder->flags, prefix);
        add_flag(&finder->flags->compile, "-I", folder);
        add_flag(&finder->flags->link, "-l", *link);
        finder->has_prefix_mpi |= library_name_is_mpi(library->name);
        if (library->build.on_mpi)
            follow_to_mpi(finder, file);
        return true;
    }
    return false;
}

/* What a loaded module or an active environment has put on the PATH. */
static bool add_from_path(struct finder *finder, const struct library_spec *library)
{
    const char *tool = real_program(library->build.tool), *home = tool ? grandparent(tool) : NULL;

    return home && !is_system(home) && add_from_prefix(finder, library, home);
}

static bool add_from_system(struct finder *finder, const struct library_spec *library)
{
    const bool is_mpi = library_name_is_mpi(library->name);
    const bool is_chosen = is_mpi && (finder->mpi_home || finder->options->mpi);

    if (is_mpi && finder->mpi_home && !is_system(finder->mpi_home) &&
        add_from_prefix(finder, library, finder->mpi_home))
        return true;
    return (!is_chosen && add_from_path(finder, library)) ||
           (finder->mpi && add_first_module(finder, library->build.mpi_modules)) ||
           add_first_module(finder, library->build.modules) ||
           add_from_prefix(finder, library, library->build.home);
}

static int add_library(struct finder *finder, const struct library_spec *library, enum need need)
{
    const char *header = library->build.headers[0], *link = library->build.links[0];
    const bool in_prefix = finder->prefix && prefix_find_header(finder->prefix, header);

    if (add_from_prefix(finder, library, finder->prefix)) {
        finder->flags->header_from_prefix = true;
        return 0;
    }
    if (in_prefix && !finder->options->libs)
        return error_set("%s has %s, but no lib%s", finder->prefix, header, link);
    /* Last of all, the compiler may know where it is, as a Cray wrapper does. */
    if (!in_prefix && !add_from_system(finder, library) && need == NEED_YES &&
        !finder->options->libs)
        add_flag(&finder->flags->link, "-l", link);
    return 0;
}

/* foo.h, foo/bar.h and libfoo/bar.h suggest -lfoo. */
static void add_namesake(struct flags *flags, const char *prefix, const char *header)
{
    const char *start = header + (text_starts_with(header, "lib") ? strlen("lib") : 0);
    const char *name = pool_printf("%.*s", (int)strcspn(start, "./"), start);

    if (prefix_find_library(prefix, name))
        add_flag(&flags->link, "-l", name);
}

/* The linker keeps those that the case calls. */
static void add_own_libraries(struct flags *flags, const char *prefix)
{
    const struct texts names = prefix_library_names(prefix);
    const struct texts modules = prefix_library_files(prefix, "/pkgconfig", ".pc");

    texts_add(&flags->link, "-Wl,--as-needed,--start-group");
    FOR_EACH (name, names)
        texts_add(&flags->link, "-l%s", *name);
    texts_add(&flags->link, "-Wl,--end-group");
    if (strpbrk(prefix, " \t,'\"")) /* pkg-config would split such a path into words */
        return;
    FOR_EACH (module, modules)
        add_module(flags, *module);
}

/* For headers that are not in the table. True if the prefix has any. */
static bool add_other_headers(struct finder *finder, struct texts headers)
{
    bool found = false;

    FOR_EACH (header, headers) {
        const char *folder =
            header_is_known(*header) ? NULL : prefix_find_header(finder->prefix, *header);

        if (!folder)
            continue;
        found = true;
        add_flag(&finder->flags->compile, "-I", folder);
        if (!finder->options->libs)
            add_namesake(finder->flags, finder->prefix, *header);
    }
    return found;
}

static void add_others(struct finder *finder)
{
    const bool has_known = finder->flags->header_from_prefix;
    bool has_other = add_other_headers(finder, finder->source->headers);

    has_other |= add_other_headers(finder, finder->source->uncertain);
    finder->flags->header_from_prefix |= has_other;
    /* An environment also holds all that its package depends on, sanitizers included. */
    if ((has_other || !has_known) && !finder->options->libs &&
        access(pool_printf("%s/conda-meta", finder->prefix), F_OK) != 0)
        add_own_libraries(finder->flags, finder->prefix);
}

static void add_fortran(struct finder *finder)
{
    const char *mpi = finder->has_prefix_mpi ? NULL : finder->mpi;
    const struct library_spec *library = mpi ? library_named(mpi) : NULL;
    struct tool wrapper = {0};

    FOR_EACH_WORD (word, library ? library->build.fortran.ask : NULL)
        *LIST_PUSH(wrapper.words) = *word;
    if (wrapper.words.count > 0 && tool_run(&wrapper) == 0 && wrapper.status == 0)
        texts_add_all(&finder->flags->compile, words_of(wrapper.output));
    fortran_add_bindings(finder->flags, finder->source, mpi);
}

static void add_given(struct texts *flags, const char *line, const char *prefix)
{
    const struct texts given = words_of(line);

    FOR_EACH (word, given)
        *LIST_PUSH(*flags) =
            pool_keep(text_replace_all(*word, "{prefix}", prefix ? prefix : "/usr"));
}

int flags_find(struct flags *flags, const struct case_file *source,
               const struct compile_options *options, const char *prefix)
{
    struct finder finder = {flags, source, options,
                            .prefix = prefix && !is_system(prefix) ? prefix : NULL};

    *flags = (struct flags){.header_from_prefix = prefix && !finder.prefix};
    if (compile_uses_mpi(source, options))
        finder.mpi = options->mpi ? options->mpi : system_mpi();
    add_given(&flags->compile, options->cflags, prefix);
    if (finder.prefix)
        search_prefix(flags, prefix);
    add_given(&flags->link, options->libs, prefix);
    FOR_EACH_LIBRARY (library) {
        const bool is_its_mpi = finder.mpi && library == library_named("mpi");
        const enum need need = is_its_mpi ? NEED_YES : case_file_needs(source, library);

        if (need != NEED_NO && add_library(&finder, library, need) != 0)
            return -1;
    }
    if (finder.prefix)
        add_others(&finder);
    if (source->language->kind == LANGUAGE_FORTRAN)
        add_fortran(&finder);
    return 0;
}
