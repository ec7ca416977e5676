#include "versions/origin/git.h"

#include "launch/process.h"
#include "launch/tool.h"
#include "launch/words.h"
#include "support/files.h"
#include "support/map.h"
#include "versions/cache/cache.h"
#include "versions/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHORTEST_HASH = 40, LONGEST_LABEL = 48 };

/* Its output, or NULL. */
#define GIT(folder, ...) run_git(TEXTS_OF("git", "-C", folder, __VA_ARGS__))

static char *run_git(struct texts words)
{
    struct tool git = {.words = words};

    if (tool_run(&git) != 0)
        return NULL;
    if (git.status == 0 && !process_interrupt())
        return git.output;
    error_set("git %s: %s", words.items[3], tool_telling_line(git.output));
    return NULL;
}

/* Warnings come before it. */
static char *last_line(char *output)
{
    if (!output)
        return NULL;
    if (text_ends_with(output, "\n"))
        output[strlen(output) - 1] = '\0';
    return strrchr(output, '\n') ? strrchr(output, '\n') + 1 : output;
}

static int clone_mirror(const char *folder, const void *url)
{
    progress_say("cloning %s", (const char *)url);
    return GIT(".", "clone", "-q", "--mirror", "--", url, folder) ? 0 : -1;
}

static const char *mirror(const char *url)
{
    const char *name = pool_printf("mirror-%016" PRIx64, map_mix_text(0, url));
    const char *folder = cache_prefix(CACHE_GIT, name, clone_mirror, url);

    if (folder && !GIT(folder, "fetch", "-q") && !process_interrupt())
        progress_say("using the commits fetched before: %s", error_message());
    return folder;
}

static const char *name_of(const char *repository)
{
    char *path = pool_printf("%s", repository);

    if (text_ends_with(path, ".git"))
        path[strlen(path) - strlen(".git")] = '\0';
    while (text_ends_with(path, "/"))
        path[strlen(path) - 1] = '\0';
    return *basename(path) ? basename(path) : "repository";
}

int git_open(struct git *git, const char *repository)
{
    /* Under a hook or `git rebase --exec` these name the user's repository, whatever -C says. */
    static const char *const redirections[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                               "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    const bool is_url = strchr(repository, ':') && access(repository, F_OK) != 0;

    for (size_t i = 0; i < COUNT_OF(redirections); i++)
        unsetenv(redirections[i]);
    git->folder = is_url ? mirror(repository) : pool_keep(folder_resolve(repository));

    const char *common =
        git->folder ? last_line(GIT(git->folder, "rev-parse", "--git-common-dir")) : NULL;
    if (!common)
        return error_prefix("--git");
    git->objects = pool_keep(
        folder_resolve(*common == '/' ? common : pool_printf("%s/%s", git->folder, common)));
    if (!git->objects)
        return -1;
    git->name = name_of(is_url ? repository : git->objects);
    return 0;
}

static const char *find_object(const struct git *git, const char *name)
{
    return last_line(GIT(git->folder, "rev-parse", "-q", "--verify", name));
}

const char *git_resolve(const struct git *git, const char *revision)
{
    /* In two steps, since a suffix would become part of the pattern of ":/text". */
    const char *object = *revision == '-' ? NULL : find_object(git, revision);
    const char *commit = object ? find_object(git, pool_printf("%s^{commit}", object)) : NULL;

    if (!commit)
        error_set("%s has no commit, branch or tag '%s'", git->name, revision);
    return commit;
}

const char *git_label(const struct git *git, const char *commit)
{
    const char *format = pool_printf("--format=%%h %%<(%d,trunc)%%s", LONGEST_LABEL);
    char *label = last_line(GIT(git->folder, "rev-list", "-1", format, commit, "--"));

    while (label && text_ends_with(label, " "))
        label[strlen(label) - 1] = '\0';
    return label ? label : commit;
}

const char *git_merge_base(const struct git *git, const char *a, const char *b)
{
    return last_line(GIT(git->folder, "merge-base", a, b));
}

struct texts git_parents(const struct git *git, const char *commit)
{
    const char *line = last_line(GIT(git->folder, "rev-list", "-1", "--parents", commit, "--"));

    return texts_from(words_of(line), 1);
}

/* From lines of "COMMIT PARENT...", each commit's parents as one text. */
static struct map parents_by_commit(char *listing)
{
    struct map parents = {0};
    char *rest;

    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const int length = (int)strspn(line, "0123456789abcdef");
        if (length >= SHORTEST_HASH)
            map_put(&parents, map_mix_text(0, pool_printf("%.*s", length, line)), line + length);
    }
    return parents;
}

static const char *parent_on_path(const struct map *listed, const char *commit,
                                  const char *ancestor)
{
    const struct texts parents = words_of(map_get(listed, map_mix_text(0, commit)));

    FOR_EACH (parent, parents)
        if (map_get(listed, map_mix_text(0, *parent)) ||
            (ancestor && strcmp(*parent, ancestor) == 0))
            return *parent;
    return NULL;
}

int git_path(const struct git *git, const char *ancestor, const char *commit, struct texts *commits)
{
    const char *range = ancestor ? pool_printf("%s..%s", ancestor, commit) : commit;
    const char *route = ancestor ? "--ancestry-path" : "--first-parent";
    char *listing = GIT(git->folder, "rev-list", "--parents", route, range, "--");
    struct texts backwards = {0};

    if (!listing)
        return -1;

    struct map listed = parents_by_commit(listing);
    for (const char *next = commit; next; next = parent_on_path(&listed, next, ancestor))
        *LIST_PUSH(backwards) = next;
    for (size_t i = backwards.count; i-- > 0;)
        *LIST_PUSH(*commits) = backwards.items[i];
    map_free(&listed, NULL);
    return 0;
}

/* Their URLs may be relative to the repository's own origin, which the clone does not know. */
static void fetch_submodules(const struct git *git, const char *folder)
{
    const char *origin = last_line(GIT(git->folder, "config", "remote.origin.url"));

    if (origin)
        GIT(folder, "config", "remote.origin.url", origin);
    if (!GIT(folder, "submodule", "update", "--init", "--recursive") && !process_interrupt())
        progress_say("building without submodules: %s", error_message());
}

/* Not `git worktree`, which would be listed in the user's repository and run its hooks. */
int git_check_out(const struct git *git, const char *commit, const char *folder)
{
    if (!GIT(".", "clone", "-q", "--shared", "--no-checkout", "--", git->objects, folder) ||
        !GIT(folder, "checkout", "-q", "--detach", commit, "--"))
        return -1;
    if (access(pool_printf("%s/.gitmodules", folder), F_OK) == 0)
        fetch_submodules(git, folder);
    return 0;
}
