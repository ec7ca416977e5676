#include "versions/git_build.h"

#include "compile/log.h"
#include "launch/process.h"
#include "launch/scratch.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"
#include "versions/cache.h"
#include "versions/key.h"
#include "versions/progress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLACEHOLDER     "{prefix}"
#define PREFIX_VARIABLE "MEMSLOPE_PREFIX"

/* Not the whole environment, as for a measurement: a build may take an hour. */
static const char *const build_variables[] = {
    "CC",
    "CXX",
    "FC",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "PKG_CONFIG_PATH",
    "CPATH",
    "LIBRARY_PATH",
    "CMAKE_PREFIX_PATH",
    "LOADEDMODULES",
};

struct build {
    const struct git *git;
    const char *commit, *command;
};

int git_build_check(const char *command)
{
    if (strstr(command, PLACEHOLDER) || strstr(command, PREFIX_VARIABLE))
        return 0;
    return error_set("--build must install into " PLACEHOLDER ", as in: --build './configure "
                     "--prefix=" PLACEHOLDER " && make install'");
}

static bool needs_quoting(const char *path)
{
    for (; *path; path++)
        if (!isalnum((unsigned char)*path) && !strchr("/._-+", *path))
            return true;
    return false;
}

/* The path stays one word, inside whichever quotes the user put around it. */
static char *place_prefix(const char *command, const char *prefix)
{
    struct string_list pieces = {0};
    const char *start = command;
    char quote = '\0';

    if (!needs_quoting(prefix))
        return text_replace_all(command, PLACEHOLDER, prefix);
    for (const char *at = command; *at; at++) {
        if (text_starts_with(at, PLACEHOLDER)) {
            const char *outer = quote == '\'' ? "'" : "", *inner = quote == '"' ? "" : "\"";
            string_list_take(&pieces,
                             xasprintf("%.*s%s%s${" PREFIX_VARIABLE "}%s%s", (int)(at - start),
                                       start, outer, inner, inner, outer));
            start = at + strlen(PLACEHOLDER);
        } else if (*at == '\\' && quote != '\'' && at[1]) {
            at++;
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        }
    }
    string_list_add(&pieces, start);

    char *placed = string_list_join(&pieces, "");
    string_list_free(&pieces);
    return placed;
}

static int report_failure(const char *prefix, int status, const char *output)
{
    char *log = xasprintf("%s.log", prefix), *line = log_telling_line(output);
    char *ending = process_describe_status(status);

    if (!process_interrupt() && file_replace(log, output, strlen(output)) == 0)
        progress_say("the build's output is in %s", log);
    error_set("the build %s: %s", ending, line);
    free(ending);
    free(line);
    free(log);
    return -1;
}

static int run_build(const char *command, const char *tree, const char *prefix)
{
    char *placed = place_prefix(command, prefix), *output = NULL;
    struct string_list environment = {0};
    struct process_outcome outcome;

    string_list_take(&environment, xasprintf(PREFIX_VARIABLE "=%s", prefix));

    const struct process_spec spec = {
        .argv =
            (char *[]){"sh", "-c", "cd \"$0\" && exec sh -c \"$1\"", (char *)tree, placed, NULL},
        .environment = &environment,
        .output = &output};
    int result = process_run(&spec, &outcome);
    if (result == 0 && outcome.status != 0)
        result = report_failure(prefix, outcome.status, output);
    else if (result == 0 && rmdir(prefix) == 0)
        result = error_set("the build installed nothing into " PLACEHOLDER);
    string_list_free(&environment);
    free(output);
    free(placed);
    return result;
}

/* The work tree is beside the prefix, since TMPDIR is often too small for one. */
static int build_into(const char *prefix, void *context)
{
    const struct build *build = context;
    char *label = git_label(build->git, build->commit), *parent = path_parent(prefix);
    char *tree = scratch_make(parent);
    int result = tree ? 0 : -1;

    progress_say("building %s", label);
    if (result == 0 && mkdir(prefix, 0777) != 0)
        result = error_set_errno("cannot make %s", prefix);
    if (result == 0)
        result = git_check_out(build->git, build->commit, tree);
    if (result == 0)
        result = run_build(build->command, tree, prefix);
    if (tree)
        folder_remove(tree);
    free(tree);
    free(parent);
    free(label);
    return result;
}

/* The command, the scripts that it names by absolute path, and the variables that it reads. */
static uint64_t command_key(const char *command)
{
    struct string_list words = {0};
    uint64_t key = map_mix_text(0, command);

    words_split(command, &words);
    for (size_t i = 0; i < words.count; i++) {
        char *word = words.items[i];
        word[strcspn(word, ";&|")] = '\0';
        if (*word == '/' || strstr(word, "=/"))
            key = key_mix_word(key, word);
    }
    for (const char *at = command; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        char *name = xstrndup(at, strcspn(at, " \t\n\"'/}:;&|)"));
        if (strcmp(name, "PWD") != 0)
            key = map_mix_text(key, getenv(name));
        free(name);
    }
    for (size_t i = 0; i < COUNT_OF(build_variables); i++)
        key = map_mix_text(key, getenv(build_variables[i]));
    string_list_free(&words);
    return key;
}

char *git_build(const struct git *git, const char *commit, const char *command)
{
    struct build build = {git, commit, command};
    char *name = xasprintf("%.16s-%016" PRIx64, commit, command_key(command));
    char *prefix = cache_prefix(CACHE_GIT, name, build_into, &build);

    free(name);
    return prefix;
}
