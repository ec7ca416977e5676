#include "compile/compile.h"

#include "compile/flags.h"
#include "compile/prefix.h"
#include "launch/executable.h"
#include "compile/log.h"
#include "launch/process.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const libc_parts[] = {"-lm", "-ldl", "-lpthread", "-lrt"};

static json_t *words_json(const char *line)
{
    struct string_list words = {0};
    json_t *list = words_split(line ? line : "", &words) == 0 ? json_text_list(&words) : NULL;

    string_list_free(&words);
    return list;
}

static int check_words(const char *option, const char *line)
{
    json_t *words = words_json(line);

    json_decref(words);
    return words ? 0 : error_prefix("%s", option);
}

int compile_check_options(const struct compile_options *options)
{
    if (options->mpi && strcmp(options->mpi, "mpich") != 0 && strcmp(options->mpi, "openmpi") != 0)
        return error_set("--mpi is mpich or openmpi, not '%s'", options->mpi);
    return check_words("--cflags", options->cflags) || check_words("--libs", options->libs) ? -1
                                                                                            : 0;
}

bool compile_uses_mpi(const struct case_file *source, const struct compile_options *options)
{
    enum need need = case_file_needs(source, KNOWN_MPI);
    return need == NEED_YES || (need == NEED_PERHAPS && (options->has_ranks || options->mpi));
}

static const char *compiler_for(const struct case_file *source)
{
    bool cxx = case_file_is_cxx(source->path);
    const char *chosen = getenv(cxx ? "CXX" : "CC");

    return chosen && chosen[strspn(chosen, " ")] ? chosen : cxx ? "c++" : "cc";
}

/* If that word completes "-LDIR" or "-L DIR", the folder's absolute path. */
static char *searched_folder(const struct string_list *link, size_t index)
{
    const char *word = link->items[index];

    if (index > 0 && strcmp(link->items[index - 1], "-L") == 0)
        return realpath(word, NULL);
    return text_starts_with(word, "-L") ? realpath(word + strlen("-L"), NULL) : NULL;
}

/* An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH and holds for dependencies too. */
static void add_link_flags(struct string_list *command, const struct string_list *link)
{
    string_list_add(command, "-Wl,--allow-shlib-undefined,--disable-new-dtags");
    for (size_t i = 0; i < link->count; i++) {
        char *folder = searched_folder(link, i);

        string_list_add(command, link->items[i]);
        if (folder) {
            string_list_add(command, "-Xlinker"); /* -Wl would split the path at its commas */
            string_list_take(command, xasprintf("-rpath=%s", folder));
        }
        free(folder);
    }
    for (size_t i = 0; i < COUNT_OF(libc_parts); i++)
        string_list_add(command, libc_parts[i]);
}

static int make_command(struct executable *executable, const struct case_file *source,
                        const struct flags *flags)
{
    struct string_list *command = &executable->command;
    char *header = path_of_installed("include/memslope.h");

    if (!header || words_split(compiler_for(source), command) != 0) {
        free(header);
        return -1;
    }
    /* Not optimised: a compiler may remove a malloc() whose result is never used. */
    string_list_add(command, "-g");
    string_list_add_all(command, &flags->compile);
    *strrchr(header, '/') = '\0';
    string_list_add(command, "-idirafter"); /* that folder may hold another version's headers */
    string_list_take(command, header);
    string_list_take(command, xasprintf("%s%s", *source->path == '-' ? "./" : "", source->path));
    string_list_add(command, "-o");
    string_list_add(command, executable->path);
    add_link_flags(command, &flags->link);
    return 0;
}

static int explain_failure(const struct case_file *source, const char *log)
{
    char *line = log_telling_line(log);
    const char *hint = strstr(line, "undefined reference") ? "; --libs names other libraries" : "";

    error_set("%s does not compile: %s%s", source->path, line, hint);
    for (enum known_id id = 0; id < KNOWN_COUNT; id++) {
        const struct known_library *known = &known_libraries[id];
        if (case_file_needs(source, id) && strstr(line, known->headers[0]) &&
            (strstr(line, "No such file") || strstr(line, "not found")))
            error_set("%s includes %s, and %s was not found: install it (apt: %s), or give "
                      "--prefix, --conda or --cflags",
                      source->path, known->headers[0], known->title, known->apt);
    }
    free(line);
    return -1;
}

static bool is_libc_part(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(libc_parts); i++)
        if (strcmp(word, libc_parts[i]) == 0)
            return true;
    return false;
}

static int check_library(const struct string_list *loaded, const char *name, const char *prefix)
{
    char *start = xasprintf("lib%s.so", name);
    int result = 0;

    for (size_t i = 0; i < loaded->count && result == 0; i++)
        if (text_starts_with(basename(loaded->items[i]), start) &&
            !prefix_holds_library(prefix, loaded->items[i]))
            result = error_set("the program would load %s, not the lib%s of %s%s", loaded->items[i],
                               name, prefix, getenv("LD_PRELOAD") ? "; LD_PRELOAD is set" : "");
    free(start);
    return result;
}

/* Or else every version would be the system's, and give the same verdict. */
static int check_origin(const struct executable *executable, const struct flags *flags,
                        const char *prefix)
{
    const char *foreign = NULL;
    bool links_own = false, loads_own = false;

    for (size_t i = 0; i < flags->link.count; i++) {
        const char *word = flags->link.items[i];
        bool names_library = text_starts_with(word, "-l") && !is_libc_part(word);
        char *own = names_library ? prefix_find_library(prefix, word + strlen("-l")) : NULL;
        bool is_own = own;

        free(own);
        if (is_own && check_library(&executable->libraries, word + strlen("-l"), prefix) != 0)
            return -1;
        links_own |= is_own || text_starts_with(word, prefix);
        if (names_library && !is_own && !foreign)
            foreign = word + strlen("-l");
    }
    for (size_t i = 0; i < executable->libraries.count; i++)
        loads_own |= prefix_holds_library(prefix, executable->libraries.items[i]);
    if (foreign && !links_own && !loads_own)
        return error_set("%s has no lib%s, so the system's would be measured", prefix, foreign);
    if (!loads_own && !flags->header_from_prefix && (foreign || !links_own))
        return error_set("the program uses no header or library of %s", prefix);
    return 0;
}

static int run_compiler(struct executable *executable, const struct case_file *source)
{
    struct string_list plain = {0};
    const struct process_spec spec = {
        .argv = executable->command.items, .environment = &plain, .output = &executable->log};
    struct process_outcome outcome;

    string_list_add(&plain, "LC_ALL=C"); /* its messages are searched */
    int result = process_run(&spec, &outcome);
    string_list_free(&plain);
    if (result != 0)
        return error_prefix("no compiler (CC names one)");
    if (process_interrupt())
        return error_set("memslope was interrupted while %s was being compiled", source->path);
    return outcome.status == 0 ? 0 : explain_failure(source, executable->log);
}

int compile_case(const struct case_file *source, const struct compile_options *options,
                 const char *prefix, const char *folder, struct executable *executable)
{
    char *stem = case_file_stem(source);
    struct flags flags = {0};
    int result = -1;

    *executable = (struct executable){.path = xasprintf("%s/%s", folder, stem)};
    if (prefix && strchr(prefix, ':'))
        error_set("the loader cannot search a path with ':' in it: %s", prefix);
    else if (flags_find(&flags, source, options, prefix) == 0 &&
             make_command(executable, source, &flags) == 0)
        result = run_compiler(executable, source);
    if (result == 0)
        executable_libraries(executable->path, &executable->libraries);
    if (result == 0 && prefix && strcmp(prefix, "/usr") != 0)
        result = check_origin(executable, &flags, prefix);
    flags_free(&flags);
    free(stem);
    return result;
}

void executable_free(struct executable *executable)
{
    free(executable->path);
    free(executable->log);
    string_list_free(&executable->command);
    string_list_free(&executable->libraries);
    *executable = (struct executable){0};
}

json_t *compile_json(const struct case_file *source, const struct compile_options *options,
                     const struct string_list *arguments, const struct executable *executable)
{
    json_t *json = case_file_json(source);

    json_object_set_new(json, "arguments", json_text_list(arguments));
    json_object_set_new(json, "compiler", json_text(executable ? compiler_for(source) : NULL));
    json_object_set_new(json, "cflags", words_json(options->cflags));
    json_object_set_new(json, "libs", words_json(options->libs));
    if (executable)
        json_object_set_new(json, "compiled_with", json_text_list(&executable->command));
    return json;
}
