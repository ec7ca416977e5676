#include "versions/git.h"

#include "compile/log.h"
#include "launch/process.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"
#include "versions/cache.h"
#include "versions/progress.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_HASH = 40, LONGEST_LABEL = 48 };

/* Its output, or NULL. The arguments end in NULL. */
__attribute__((sentinel)) static char *run_git(const char *folder, ...)
{
    struct string_list words = {0};
    struct process_outcome outcome;
    char *output = NULL;
    va_list arguments;

    string_list_add(&words, "git");
    string_list_add(&words, "-C");
    string_list_add(&words, folder);
    va_start(arguments, folder);
    for (const char *word; (word = va_arg(arguments, const char *));)
        string_list_add(&words, word);
    va_end(arguments);

    const struct process_spec spec = {.argv = words.items, .output = &output};
    if (process_run(&spec, &outcome) == 0 && (outcome.status != 0 || process_interrupt())) {
        char *line = log_telling_line(output);
        error_set("git %s: %s", words.items[3], line);
        free(line);
        free(output);
        output = NULL;
    }
    string_list_free(&words);
    return output;
}

static int succeeded(char *output)
{
    int result = output ? 0 : -1;

    free(output);
    return result;
}

/* Warnings come before it. Takes the output. */
static char *last_line(char *output)
{
    if (!output)
        return NULL;
    if (text_ends_with(output, "\n"))
        output[strlen(output) - 1] = '\0';

    char *line = xstrdup(strrchr(output, '\n') ? strrchr(output, '\n') + 1 : output);
    free(output);
    return line;
}

static int clone_mirror(const char *folder, void *url)
{
    progress_say("cloning %s", (const char *)url);
    return succeeded(run_git(".", "clone", "-q", "--mirror", "--", url, folder, NULL));
}

static char *mirror(const char *url)
{
    char *name = xasprintf("mirror-%016" PRIx64, map_mix_text(0, url));
    char *folder = cache_prefix(CACHE_GIT, name, clone_mirror, (void *)url);

    if (folder && succeeded(run_git(folder, "fetch", "-q", NULL)) != 0 && !process_interrupt())
        progress_say("using the commits fetched before: %s", error_message());
    free(name);
    return folder;
}

static char *name_of(const char *repository)
{
    char *path = xstrdup(repository);

    if (text_ends_with(path, ".git"))
        path[strlen(path) - strlen(".git")] = '\0';
    while (text_ends_with(path, "/"))
        path[strlen(path) - 1] = '\0';

    char *name = xstrdup(*basename(path) ? basename(path) : "repository");
    free(path);
    return name;
}

int git_open(struct git *git, const char *repository)
{
    /* Under a hook or `git rebase --exec` these name the user's repository, whatever -C says. */
    static const char *const redirections[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                               "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    bool is_url = strchr(repository, ':') && access(repository, F_OK) != 0;

    for (size_t i = 0; i < COUNT_OF(redirections); i++)
        unsetenv(redirections[i]);
    *git = (struct git){.folder = is_url ? mirror(repository) : folder_resolve(repository)};

    char *common =
        git->folder ? last_line(run_git(git->folder, "rev-parse", "--git-common-dir", NULL)) : NULL;
    if (!common)
        return error_prefix("--git");

    char *path = *common == '/' ? xstrdup(common) : xasprintf("%s/%s", git->folder, common);
    git->objects = folder_resolve(path);
    if (git->objects)
        git->name = name_of(is_url ? repository : git->objects);
    free(path);
    free(common);
    return git->objects ? 0 : -1;
}

void git_close(struct git *git)
{
    free(git->folder);
    free(git->objects);
    free(git->name);
    *git = (struct git){0};
}

char *git_resolve(const struct git *git, const char *revision)
{
    /* In two steps, since a suffix would become part of the pattern of ":/text". */
    char *object =
        *revision == '-'
            ? NULL
            : last_line(run_git(git->folder, "rev-parse", "-q", "--verify", revision, NULL));
    char *peeled = object ? xasprintf("%s^{commit}", object) : NULL;
    char *commit =
        peeled ? last_line(run_git(git->folder, "rev-parse", "-q", "--verify", peeled, NULL))
               : NULL;

    if (!commit)
        error_set("%s has no commit, branch or tag '%s'", git->name, revision);
    free(peeled);
    free(object);
    return commit;
}

char *git_label(const struct git *git, const char *commit)
{
    char *format = xasprintf("--format=%%h %%<(%d,trunc)%%s", LONGEST_LABEL);
    char *label = last_line(run_git(git->folder, "rev-list", "-1", format, commit, "--", NULL));

    free(format);
    while (label && text_ends_with(label, " "))
        label[strlen(label) - 1] = '\0';
    return label ? label : xstrdup(commit);
}

char *git_merge_base(const struct git *git, const char *a, const char *b)
{
    return last_line(run_git(git->folder, "merge-base", a, b, NULL));
}

int git_parents(const struct git *git, const char *commit, struct string_list *parents)
{
    char *line = last_line(run_git(git->folder, "rev-list", "-1", "--parents", commit, "--", NULL));
    int result = line ? words_split(line + strcspn(line, " "), parents) : -1;

    free(line);
    return result;
}

/* From lines of "COMMIT PARENT...", each commit's parents as one string. */
static json_t *parents_by_commit(char *listing)
{
    json_t *commits = json_object();
    char *rest;

    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        size_t length = strspn(line, "0123456789abcdef");
        json_t *parents = json_string(line + length);
        line[length] = '\0';
        if (length >= SHORTEST_HASH)
            json_object_set(commits, line, parents);
        json_decref(parents);
    }
    return commits;
}

static char *parent_on_path(const json_t *commits, const char *commit, const char *ancestor)
{
    const char *line = json_string_value(json_object_get(commits, commit));
    struct string_list parents = {0};
    char *parent = NULL;

    words_split(line ? line : "", &parents);
    for (size_t i = 0; i < parents.count && !parent; i++)
        if (json_object_get(commits, parents.items[i]) ||
            (ancestor && strcmp(parents.items[i], ancestor) == 0))
            parent = xstrdup(parents.items[i]);
    string_list_free(&parents);
    return parent;
}

int git_path(const struct git *git, const char *ancestor, const char *commit,
             struct string_list *commits)
{
    char *range = ancestor ? xasprintf("%s..%s", ancestor, commit) : xstrdup(commit);
    char *listing = run_git(git->folder, "rev-list", "--parents",
                            ancestor ? "--ancestry-path" : "--first-parent", range, "--", NULL);
    struct string_list backwards = {0};

    free(range);
    if (!listing)
        return -1;

    json_t *parents = parents_by_commit(listing);
    for (char *next = xstrdup(commit); next; next = parent_on_path(parents, next, ancestor))
        string_list_take(&backwards, next);
    for (size_t i = backwards.count; i-- > 0;)
        string_list_add(commits, backwards.items[i]);
    string_list_free(&backwards);
    json_decref(parents);
    free(listing);
    return 0;
}

/* Their URLs may be relative to the repository's own origin, which the clone does not know. */
static void fetch_submodules(const struct git *git, const char *folder)
{
    char *origin = last_line(run_git(git->folder, "config", "remote.origin.url", NULL));

    if (origin)
        free(run_git(folder, "config", "remote.origin.url", origin, NULL));
    if (succeeded(run_git(folder, "submodule", "update", "--init", "--recursive", NULL)) != 0 &&
        !process_interrupt())
        progress_say("building without submodules: %s", error_message());
    free(origin);
}

/* Not `git worktree`, which would be listed in the user's repository and run its hooks. */
int git_check_out(const struct git *git, const char *commit, const char *folder)
{
    if (succeeded(run_git(".", "clone", "-q", "--shared", "--no-checkout", "--", git->objects,
                          folder, NULL)) != 0 ||
        succeeded(run_git(folder, "checkout", "-q", "--detach", commit, "--", NULL)) != 0)
        return -1;

    char *modules = xasprintf("%s/.gitmodules", folder);
    if (access(modules, F_OK) == 0)
        fetch_submodules(git, folder);
    free(modules);
    return 0;
}
