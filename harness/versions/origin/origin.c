#include "versions/origin/origin.h"

#include "support/files.h"
#include "support/version.h"
#include "versions/cache/cache.h"
#include "versions/origin/git_build.h"

#include <stdlib.h>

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

    if (check_bound("--from", from) != 0 || check_bound("--to", to) != 0)
        return -1;

    const struct texts all = conda_versions(&origin->conda);
    if (all.count == 0)
        return -1;
    if (from && to && version_compare(from, to) > 0 && !conda_version_matches(from, to)) {
        from = request->to;
        to = request->from;
    }

    struct texts chosen = texts_from(request->versions.count ? request->versions : all, 0);
    version_sort(&chosen);
    FOR_EACH (version, chosen) {
        const bool in_series = to && !texts_contain(all, to) && conda_version_matches(*version, to);
        if ((!from || version_compare(*version, from) >= 0) &&
            (!to || version_compare(*version, to) <= 0 || in_series))
            texts_add_once(&origin->versions, *version);
    }
    if (origin->versions.count == 0)
        return error_set("no version of %s is in that range; they run from %s to %s", origin->name,
                         chosen.items[0], chosen.items[chosen.count - 1]);
    return 0;
}

/* As it was given, by another path to it, by its label, or as 1.2 for libfoo-1.2. */
static bool is_named(const struct origin *origin, const char *version, const char *name)
{
    const char *real = origin->request->git ? NULL : pool_keep(realpath(version, NULL));
    const char *other = pool_keep(realpath(name, NULL));

    if (strcmp(version, name) == 0 || strcmp(origin_label(origin, version), name) == 0)
        return true;
    return real && (text_ends_with(real, pool_printf("-%s", name)) ||
                    strcmp(basename(real), name) == 0 || (other && strcmp(real, other) == 0));
}

static int find_bound(const struct origin *origin, struct texts given, const char *name,
                      size_t *index)
{
    if (!name)
        return 0;
    for (*index = 0; *index < given.count; ++*index)
        if (is_named(origin, given.items[*index], name))
            return 0;
    return error_set("'%s' is not one of the %s given", name,
                     origin->request->git ? "versions" : "prefixes");
}

/* Prefixes or revisions, in the user's order. */
static int list_given(struct origin *origin, struct texts given)
{
    size_t from = 0, to = given.count - 1;

    FOR_EACH (version, given)
        if (origin->request->git ? !git_resolve(&origin->git, *version)
                                 : !pool_keep(folder_resolve(*version)))
            return -1;
    if (find_bound(origin, given, origin->request->from, &from) != 0 ||
        find_bound(origin, given, origin->request->to, &to) != 0)
        return -1;
    for (size_t i = from < to ? from : to; i <= from || i <= to; i++) {
        if (texts_contain(origin->versions, given.items[i]))
            return error_set("%s is given twice", given.items[i]);
        *LIST_PUSH(origin->versions) = given.items[i];
    }
    return 0;
}

static int list_between(struct origin *origin, const char *from, const char *to)
{
    const char *base = git_merge_base(&origin->git, from, to);

    if (!base)
        return error_set("--from and --to have no common ancestor; list the revisions to try, in "
                         "order, with --versions");
    origin->forks = strcmp(base, from) != 0 && strcmp(base, to) != 0;
    if (origin->forks)
        *LIST_PUSH(origin->versions) = from;
    return git_path(&origin->git, base, strcmp(base, to) ? to : from, &origin->versions);
}

static int list_commits(struct origin *origin)
{
    const struct origin_request *request = origin->request;
    const char *to = git_resolve(&origin->git, request->to ? request->to : "HEAD");

    origin->is_history = true;
    if (!to)
        return -1;
    if (!request->from)
        return git_path(&origin->git, NULL, to, &origin->versions);

    const char *from = git_resolve(&origin->git, request->from);
    return from ? list_between(origin, from, to) : -1;
}

int origin_open(struct origin *origin, const struct origin_request *request,
                const struct test_case *test)
{
    *origin = (struct origin){request, .kind = request->conda ? "conda"
                                               : request->git ? "git"
                                                              : "prefix"};
    if (check_request(request) != 0)
        return -1;
    if (request->conda) {
        if (conda_open(&origin->conda, request->conda, test) != 0)
            return -1;
        origin->name = origin->conda.package;
        return list_releases(origin);
    }
    if (!request->git)
        return list_given(origin, request->prefixes);
    /* Without a cache, every commit would be skipped for the same reason. */
    if ((test && !cache_path(CACHE_GIT, "")) || git_open(&origin->git, request->git) != 0)
        return -1;
    origin->name = origin->git.name;
    return request->versions.count ? list_given(origin, request->versions) : list_commits(origin);
}

/* Of the leading folders that all the prefixes have in common. */
static size_t shared_length(struct texts prefixes, const char *prefix)
{
    size_t shared = 0;

    for (size_t at = 0; prefix[at]; at++) {
        FOR_EACH (other, prefixes)
            if ((*other)[at] != prefix[at] || !(*other)[at + 1])
                return shared;
        if (prefix[at] == '/' && at > 0)
            shared = at + 1;
    }
    return shared;
}

const char *origin_label(const struct origin *origin, const char *version)
{
    const struct texts prefixes = origin->request->prefixes;

    if (origin->is_history)
        return git_label(&origin->git, version);
    return version + (prefixes.count ? shared_length(prefixes, version) : 0);
}

const char *origin_install(struct origin *origin, const char *version)
{
    if (origin->request->conda)
        return conda_install(&origin->conda, version);
    if (!origin->request->git)
        return pool_keep(folder_resolve(version));

    const char *commit = git_resolve(&origin->git, version);
    return commit ? git_build(&origin->git, commit, origin->request->build) : NULL;
}
