#include "versions/origin.h"

#include "support/files.h"
#include "support/memory.h"
#include "support/version.h"
#include "versions/cache.h"
#include "versions/git_build.h"

#include <stdlib.h>
#include <string.h>

static int check_request(const struct origin_request *request)
{
    int sources = !!request->conda + !!request->git + !!request->prefixes.count;

    if (sources != 1)
        return error_set("give %s of --conda PKG, --prefix DIR (repeated) and --git REPO",
                         sources ? "only one" : "the versions with one");
    if (request->git && !request->build)
        return error_set("--git needs --build COMMAND, which installs a commit into {prefix}");
    if (request->build && !request->git)
        return error_set("--build needs --git REPO");
    if (request->versions.count && request->prefixes.count)
        return error_set("--versions is for --conda and --git; give only the prefixes to try");
    if (request->conda && strchr(request->conda, '='))
        return error_set("--conda takes a package here; choose its versions with --versions, or "
                         "--from and --to");
    return request->build ? git_build_check(request->build) : 0;
}

static int check_bound(const char *option, const char *bound)
{
    if (bound && (*bound < '0' || *bound > '9'))
        return error_set("%s: '%s' is not a version number", option, bound);
    return 0;
}

/* The bounds need not be releases, and a series such as 1.14 is included whole. */
static int list_releases(struct origin *origin)
{
    const struct origin_request *request = origin->request;
    const char *from = request->from, *to = request->to;
    struct string_list all = {0}, chosen = {0};

    if (check_bound("--from", from) != 0 || check_bound("--to", to) != 0 ||
        conda_list_versions(&origin->conda, &all) != 0)
        return -1;
    if (from && to && version_compare(from, to) > 0 && !conda_version_matches(from, to)) {
        from = request->to;
        to = request->from;
    }
    string_list_add_all(&chosen, request->versions.count ? &request->versions : &all);
    version_sort(&chosen);
    for (size_t i = 0; i < chosen.count; i++) {
        const char *version = chosen.items[i];
        bool in_series =
            to && !string_list_contains(&all, to) && conda_version_matches(version, to);
        if ((!from || version_compare(version, from) >= 0) &&
            (!to || version_compare(version, to) <= 0 || in_series) &&
            !string_list_contains(&origin->versions, version))
            string_list_add(&origin->versions, version);
    }

    int result = 0;
    if (origin->versions.count == 0)
        result = error_set("no version of %s is in that range; they run from %s to %s",
                           origin->conda.package, chosen.items[0], chosen.items[chosen.count - 1]);
    string_list_free(&chosen);
    string_list_free(&all);
    return result;
}

/* As it was given, by another path to it, by its label, or as 1.2 for libfoo-1.2. */
static bool is_named(const struct origin *origin, const char *version, const char *name)
{
    char *label = origin_label(origin, version);
    char *real = origin->request->git ? NULL : realpath(version, NULL),
         *other = realpath(name, NULL);
    char *ending = xasprintf("-%s", name);
    bool named = (real && text_ends_with(real, ending)) || strcmp(version, name) == 0 ||
                 strcmp(label, name) == 0 || (real && strcmp(basename(real), name) == 0) ||
                 (real && other && strcmp(real, other) == 0);

    free(ending);
    free(other);
    free(real);
    free(label);
    return named;
}

static int find_bound(const struct origin *origin, const struct string_list *given,
                      const char *name, size_t *index)
{
    for (size_t i = 0; name && i < given->count; i++) {
        if (is_named(origin, given->items[i], name)) {
            *index = i;
            return 0;
        }
    }
    return name ? error_set("'%s' is not one of the %s given", name,
                            origin->request->git ? "versions" : "prefixes")
                : 0;
}

/* Prefixes or revisions, in the user's order. */
static int list_given(struct origin *origin, const struct string_list *given)
{
    size_t from = 0, to = given->count - 1;

    for (size_t i = 0; i < given->count; i++) {
        char *found = origin->request->git ? git_resolve(&origin->git, given->items[i])
                                           : folder_resolve(given->items[i]);
        if (!found)
            return -1;
        free(found);
    }
    if (find_bound(origin, given, origin->request->from, &from) != 0 ||
        find_bound(origin, given, origin->request->to, &to) != 0)
        return -1;
    for (size_t i = from < to ? from : to; i <= from || i <= to; i++) {
        if (string_list_contains(&origin->versions, given->items[i]))
            return error_set("%s is given twice", given->items[i]);
        string_list_add(&origin->versions, given->items[i]);
    }
    return 0;
}

static int list_between(struct origin *origin, const char *from, const char *to)
{
    char *base = git_merge_base(&origin->git, from, to);

    if (!base)
        return error_set("--from and --to have no common ancestor; list the revisions to try, in "
                         "order, with --versions");
    origin->forks = strcmp(base, from) != 0 && strcmp(base, to) != 0;
    if (origin->forks)
        string_list_add(&origin->versions, from);

    int result = git_path(&origin->git, base, strcmp(base, to) ? to : from, &origin->versions);
    free(base);
    return result;
}

static int list_commits(struct origin *origin)
{
    const struct origin_request *request = origin->request;
    char *to = git_resolve(&origin->git, request->to ? request->to : "HEAD");
    char *from = to && request->from ? git_resolve(&origin->git, request->from) : NULL;
    int result = -1;

    if (from)
        result = list_between(origin, from, to);
    else if (to && !request->from)
        result = git_path(&origin->git, NULL, to, &origin->versions);
    free(from);
    free(to);
    return result;
}

/* Or every commit would be skipped for the same reason. */
static int check_cache(void)
{
    char *path = cache_path(CACHE_GIT, "");
    const int result = path ? 0 : -1;

    free(path);
    return result;
}

int origin_open(struct origin *origin, const struct origin_request *request,
                const struct test_case *test)
{
    *origin = (struct origin){.request = request};
    if (check_request(request) != 0)
        return -1;
    if (request->conda)
        return conda_open(&origin->conda, request->conda, test) == 0 ? list_releases(origin) : -1;
    if (!request->git)
        return list_given(origin, &request->prefixes);
    if ((test && check_cache() != 0) || git_open(&origin->git, request->git) != 0)
        return -1;
    return request->versions.count ? list_given(origin, &request->versions) : list_commits(origin);
}

void origin_close(struct origin *origin)
{
    conda_close(&origin->conda);
    git_close(&origin->git);
    string_list_free(&origin->versions);
}

const char *origin_kind(const struct origin *origin)
{
    return origin->request->conda ? "conda" : origin->request->git ? "git" : "prefix";
}

const char *origin_name(const struct origin *origin)
{
    return origin->request->conda ? origin->conda.package : origin->git.name;
}

bool origin_is_history(const struct origin *origin)
{
    return origin->request->git && !origin->request->versions.count;
}

/* Of the leading folders that all the prefixes have in common. */
static size_t shared_length(const struct string_list *prefixes, const char *prefix)
{
    size_t shared = 0;

    for (size_t at = 0; prefix[at]; at++) {
        for (size_t i = 0; i < prefixes->count; i++)
            if (prefixes->items[i][at] != prefix[at] || !prefixes->items[i][at + 1])
                return shared;
        if (prefix[at] == '/' && at > 0)
            shared = at + 1;
    }
    return shared;
}

char *origin_label(const struct origin *origin, const char *version)
{
    const struct string_list *prefixes = &origin->request->prefixes;

    if (origin_is_history(origin))
        return git_label(&origin->git, version);
    return xstrdup(version + (prefixes->count ? shared_length(prefixes, version) : 0));
}

char *origin_install(struct origin *origin, const char *version)
{
    if (origin->request->conda)
        return conda_install(&origin->conda, version);
    if (!origin->request->git)
        return folder_resolve(version);

    char *commit = git_resolve(&origin->git, version);
    char *prefix = commit ? git_build(&origin->git, commit, origin->request->build) : NULL;
    free(commit);
    return prefix;
}
