/* Where versions come from: conda-forge, installed prefixes, or the commits of a repository. */
#ifndef MEMSLOPE_VERSIONS_ORIGIN_ORIGIN_H
#define MEMSLOPE_VERSIONS_ORIGIN_ORIGIN_H

#include "versions/origin/conda.h"
#include "versions/origin/git.h"

/* What the user said. */
struct origin_request {
    const char *conda, *git, *build;
    struct texts prefixes, versions;
    const char *from, *to;
};

struct origin {
    const struct origin_request *request;
    const char *kind; /* "conda", "git" or "prefix" */
    const char *name; /* the package or repository; NULL for prefixes */
    struct conda conda;
    struct git git;
    struct texts versions; /* oldest first */
    bool is_history;       /* they are commits, each the parent of the next */
    bool forks; /* the first is a commit on another branch, and the second the common ancestor */
};

/* Only origin_install() needs the case. */
int origin_open(struct origin *origin, const struct origin_request *request,
                const struct test_case *test);

const char *origin_label(const struct origin *origin, const char *version);
const char *origin_install(struct origin *origin, const char *version); /* its prefix, or NULL */

#endif
