#include "versions/origin/git_build.h"

#include "launch/process.h"
#include "launch/scratch.h"
#include "launch/tool.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/map.h"
#include "versions/cache/cache.h"
#include "versions/cache/key.h"
#include "versions/progress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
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
static const char *place_prefix(const char *command, const char *prefix)
{
    struct texts pieces = {0};
    const char *start = command;
    char quote = '\0';

    if (!needs_quoting(prefix))
        return pool_keep(text_replace_all(command, PLACEHOLDER, prefix));
    for (const char *at = command; *at; at++) {
        if (text_starts_with(at, PLACEHOLDER)) {
            const char *outer = quote == '\'' ? "'" : "", *inner = quote == '"' ? "" : "\"";
            texts_add(&pieces, "%.*s%s%s${" PREFIX_VARIABLE "}%s%s", (int)(at - start), start,
                      outer, inner, inner, outer);
            start = at + strlen(PLACEHOLDER);
        } else if (*at == '\\' && quote != '\'' && at[1]) {
            at++;
        } else if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        }
    }
    *LIST_PUSH(pieces) = start;
    return texts_join(pieces, "");
}

static int report_failure(const char *prefix, const struct tool *shell)
{
    const char *log = pool_printf("%s.log", prefix);
    const char *ending = pool_keep(process_describe_status(shell->status));

    if (!process_interrupt() && file_replace(log, shell->output, strlen(shell->output)) == 0)
        progress_say("the build's output is in %s", log);
    return error_set("the build %s: %s", ending, tool_telling_line(shell->output));
}

static int run_build(const struct build *build, const char *tree, const char *prefix)
{
    const char *placed = place_prefix(build->command, prefix);
    struct tool shell = {TEXTS_OF("sh", "-c", "cd \"$0\" && exec sh -c \"$1\"", tree, placed),
                         .setting = pool_printf(PREFIX_VARIABLE "=%s", prefix)};

    if (mkdir(prefix, 0777) != 0)
        return error_set_errno("cannot make %s", prefix);
    if (git_check_out(build->git, build->commit, tree) != 0 || tool_run(&shell) != 0)
        return -1;
    if (shell.status != 0)
        return report_failure(prefix, &shell);
    return rmdir(prefix) == 0 ? error_set("the build installed nothing into " PLACEHOLDER) : 0;
}

/* The work tree is beside the prefix, since TMPDIR is often too small for one. */
static int build_into(const char *prefix, const void *context)
{
    const struct build *build = context;

    progress_say("building %s", git_label(build->git, build->commit));

    const char *tree = pool_keep(scratch_make(pool_keep(path_parent(prefix))));
    if (!tree)
        return -1;

    const int result = run_build(build, tree, prefix);
    folder_remove(tree);
    return result;
}

/* The command, the scripts that it names by absolute path, and the variables that it reads. */
static uint64_t command_key(const char *command)
{
    const struct texts words = words_of(command);
    uint64_t key = map_mix_text(0, command);

    FOR_EACH (whole, words) {
        const char *word = pool_printf("%.*s", (int)strcspn(*whole, ";&|"), *whole);
        if (*word == '/' || strstr(word, "=/"))
            key = key_mix_word(key, word);
    }
    for (const char *at = command; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        const char *name = pool_printf("%.*s", (int)strcspn(at, " \t\n\"'/}:;&|)"), at);
        if (strcmp(name, "PWD") != 0)
            key = map_mix_text(key, getenv(name));
    }
    for (size_t i = 0; i < COUNT_OF(build_variables); i++)
        key = map_mix_text(key, getenv(build_variables[i]));
    return key;
}

const char *git_build(const struct git *git, const char *commit, const char *command)
{
    const char *name = pool_printf("%.16s-%016" PRIx64, commit, command_key(command));

    return cache_prefix(CACHE_GIT, name, build_into, &(struct build){git, commit, command});
}
