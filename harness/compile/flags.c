/*
 * A prefix is used through -I, -L and an RPATH alone: its h5cc or mpicc often names a compiler that
 * is not here, and few have pkg-config files. The system's libraries are found through pkg-config.
 */
#include "compile/flags.h"

#include "compile/prefix.h"
#include "launch/launcher.h"
#include "launch/process.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct finder {
    struct flags *flags;
    const struct case_file *source;
    const struct compile_options *options;
    const char *prefix;
    const char *mpi; /* which of the system's, if the case uses one */
    char *mpi_home;  /* the prefix of the MPI that a chosen library was built on */
    bool uses_mpi;
};

static void take_once(struct string_list *list, char *word)
{
    if (string_list_contains(list, word))
        free(word);
    else
        string_list_take(list, word);
}

static void search_prefix(struct flags *flags, const char *prefix)
{
    struct string_list folders = {0};

    take_once(&flags->compile, xasprintf("-I%s/include", prefix));
    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count; i++)
        take_once(&flags->link, xasprintf("-L%s", folders.items[i]));
    string_list_free(&folders);
}

static bool ask_pkg_config(const char *question, const char *module, struct string_list *words)
{
    char *answer = NULL;
    const struct process_spec spec = {
        .argv = (char *[]){"pkg-config", (char *)question, (char *)module, NULL},
        .output = &answer};
    struct process_outcome outcome;
    bool answered =
        process_run(&spec, &outcome) == 0 && outcome.status == 0 && words_split(answer, words) == 0;

    free(answer);
    return answered;
}

static bool add_module(struct flags *flags, const char *module)
{
    if (strcmp(module, "openmpi") == 0)
        module = "ompi-c";
    return ask_pkg_config("--cflags", module, &flags->compile) &&
           ask_pkg_config("--libs", module, &flags->link);
}

static bool add_first_module(struct finder *finder, const char *const *modules)
{
    bool added = false;

    for (; *modules && !added; modules++) {
        char *module = text_replace_all(*modules, "{mpi}", finder->mpi);
        added = add_module(finder->flags, module);
        free(module);
    }
    return added;
}

/* The one behind the mpicc on the PATH, or else the one that is installed. */
static const char *default_mpi(void)
{
    char *wrapper = path_find_program("mpicc"), *real = wrapper ? realpath(wrapper, NULL) : NULL;
    struct flags unused = {0};
    bool open_mpi = real ? strstr(real, "opal_wrapper") != NULL : !add_module(&unused, "mpich");

    flags_free(&unused);
    free(real);
    free(wrapper);
    return open_mpi ? "openmpi" : "mpich";
}

static char *grandparent(const char *path)
{
    char *parent = path_parent(path), *above = path_parent(parent);
    free(parent);
    return above;
}

/* A parallel build's headers include mpi.h, and only the MPI that it was built on will do. */
static void follow_to_mpi(struct finder *finder, const char *library)
{
    enum mpi_family family;
    char *mpi = finder->mpi_home ? NULL : mpi_linked_by(library, &family);

    if (mpi) {
        finder->uses_mpi = true;
        finder->mpi = mpi_family_name(family);
        finder->mpi_home = grandparent(mpi);
    }
    free(mpi);
}

static bool is_system(const char *prefix)
{
    return strcmp(prefix, "/usr") == 0 || strcmp(prefix, "/") == 0 ||
           text_starts_with(prefix, "/usr/lib") || text_starts_with(prefix, "/lib");
}

/* False if the prefix lacks the header or the library. */
static bool add_from_prefix(struct finder *finder, enum known_id id, const char *prefix)
{
    const struct known_library *known = &known_libraries[id];
    char *folder = prefix ? prefix_find_header(prefix, known->headers[0]) : NULL, *library = NULL;

    for (const char *const *link = known->links; folder && *link && !library; link++) {
        library = prefix_find_library(prefix, *link);
        if (library) {
            search_prefix(finder->flags, prefix);
            take_once(&finder->flags->compile, xasprintf("-I%s", folder));
            take_once(&finder->flags->link, xasprintf("-l%s", *link));
            if (id < KNOWN_MPI)
                follow_to_mpi(finder, library);
        }
    }

    bool added = library;
    free(library);
    free(folder);
    return added;
}

/* What a loaded module or an active environment has put on the PATH. */
static bool add_from_path(struct finder *finder, enum known_id id)
{
    const char *name = known_libraries[id].tool;
    char *tool = name ? path_find_program(name) : NULL, *real = tool ? realpath(tool, NULL) : NULL;
    char *home = real ? grandparent(real) : NULL;
    bool added = home && !is_system(home) && add_from_prefix(finder, id, home);

    free(home);
    free(real);
    free(tool);
    return added;
}

static bool add_from_system(struct finder *finder, enum known_id id)
{
    const struct known_library *known = &known_libraries[id];
    bool mpi_is_chosen = id == KNOWN_MPI && (finder->mpi_home || finder->options->mpi);

    if (id == KNOWN_MPI && finder->mpi_home && !is_system(finder->mpi_home) &&
        add_from_prefix(finder, id, finder->mpi_home))
        return true;
    return (!mpi_is_chosen && add_from_path(finder, id)) ||
           (finder->uses_mpi && add_first_module(finder, known->mpi_modules)) ||
           add_first_module(finder, known->modules) ||
           (id == KNOWN_CUDA && add_from_prefix(finder, id, "/usr/local/cuda"));
}

static int add_known(struct finder *finder, enum known_id id, enum need need)
{
    const struct known_library *known = &known_libraries[id];
    char *header = finder->prefix ? prefix_find_header(finder->prefix, known->headers[0]) : NULL;
    bool in_prefix = header;

    free(header);
    if (add_from_prefix(finder, id, finder->prefix)) {
        finder->flags->header_from_prefix = true;
        return 0;
    }
    if (in_prefix && !finder->options->libs)
        return error_set("%s has %s, but no lib%s", finder->prefix, known->headers[0],
                         known->links[0]);
    /* Last of all, the compiler may know where it is, as a Cray wrapper does. */
    if (!in_prefix && !add_from_system(finder, id) && need == NEED_YES && !finder->options->libs)
        take_once(&finder->flags->link, xasprintf("-l%s", known->links[0]));
    return 0;
}

/* foo.h, foo/bar.h and libfoo/bar.h suggest -lfoo. */
static void add_namesake(struct flags *flags, const char *prefix, const char *header)
{
    const char *start = header + (text_starts_with(header, "lib") ? strlen("lib") : 0);
    char *name = xstrndup(start, strcspn(start, "./")), *path = prefix_find_library(prefix, name);

    if (path)
        take_once(&flags->link, xasprintf("-l%s", name));
    free(path);
    free(name);
}

static void add_own_modules(struct flags *flags, const char *prefix)
{
    struct string_list folders = {0}, modules = {0};

    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count; i++) {
        char *folder = xasprintf("%s/pkgconfig", folders.items[i]);
        folder_list(folder, ".pc", &modules);
        free(folder);
    }
    /* pkg-config would split such a path into words. */
    for (size_t i = 0; i < modules.count && !strpbrk(prefix, " \t,'\""); i++)
        add_module(flags, modules.items[i]);
    string_list_free(&modules);
    string_list_free(&folders);
}

/* The linker keeps those that the case calls. */
static void add_own_libraries(struct flags *flags, const char *prefix)
{
    struct string_list names = {0};

    prefix_library_names(prefix, &names);
    string_list_add(&flags->link, "-Wl,--as-needed,--start-group");
    for (size_t i = 0; i < names.count; i++)
        string_list_take(&flags->link, xasprintf("-l%s", names.items[i]));
    string_list_add(&flags->link, "-Wl,--end-group");
    string_list_free(&names);
    add_own_modules(flags, prefix);
}

/* For headers that are not in the table. True if the prefix has any. */
static bool add_other_headers(struct finder *finder, const struct string_list *headers)
{
    bool found = false;

    for (size_t i = 0; i < headers->count; i++) {
        const char *header = headers->items[i];
        char *folder = known_header(header) ? NULL : prefix_find_header(finder->prefix, header);

        if (folder && strcmp(header, "memslope.h") != 0) {
            found = true;
            take_once(&finder->flags->compile, xasprintf("-I%s", folder));
            if (!finder->options->libs)
                add_namesake(finder->flags, finder->prefix, header);
        }
        free(folder);
    }
    return found;
}

static void add_others(struct finder *finder)
{
    char *conda = xasprintf("%s/conda-meta", finder->prefix);
    bool has_known = finder->flags->header_from_prefix;
    bool has_other = add_other_headers(finder, &finder->source->headers);

    has_other |= add_other_headers(finder, &finder->source->uncertain);
    finder->flags->header_from_prefix |= has_other;
    /* An environment also holds all that its package depends on, sanitizers included. */
    if ((has_other || !has_known) && !finder->options->libs && access(conda, F_OK) != 0)
        add_own_libraries(finder->flags, finder->prefix);
    free(conda);
}

static void add_given(struct string_list *words, const char *line, const char *prefix)
{
    struct string_list given = {0};

    if (line)
        words_split(line, &given);
    for (size_t i = 0; i < given.count; i++)
        string_list_take(words,
                         text_replace_all(given.items[i], "{prefix}", prefix ? prefix : "/usr"));
    string_list_free(&given);
}

int flags_find(struct flags *flags, const struct case_file *source,
               const struct compile_options *options, const char *prefix)
{
    struct finder finder = {flags, source, options, prefix && !is_system(prefix) ? prefix : NULL,
                            .uses_mpi = compile_uses_mpi(source, options)};
    int result = 0;

    *flags = (struct flags){.header_from_prefix = prefix && !finder.prefix};
    finder.mpi = options->mpi ? options->mpi : finder.uses_mpi ? default_mpi() : "mpich";
    add_given(&flags->compile, options->cflags, prefix);
    if (finder.prefix)
        search_prefix(flags, prefix);
    add_given(&flags->link, options->libs, prefix);
    for (enum known_id id = 0; id < KNOWN_COUNT && result == 0; id++) {
        enum need need = case_file_needs(source, id);
        if (id == KNOWN_MPI && finder.uses_mpi)
            need = NEED_YES;
        if (need != NEED_NO)
            result = add_known(&finder, id, need);
    }
    if (finder.prefix && result == 0)
        add_others(&finder);
    free(finder.mpi_home);
    return result;
}

void flags_free(struct flags *flags)
{
    string_list_free(&flags->compile);
    string_list_free(&flags->link);
}
