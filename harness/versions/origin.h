/* Where versions come from: conda-forge, installed prefixes, or the commits of a repository. */
#ifndef MEMSLOPE_ORIGIN_H
#define MEMSLOPE_ORIGIN_H

#include "versions/conda.h"
#include "versions/git.h"

/* What the user said. */
struct origin_request {
    const char *conda, *git, *build;
    struct string_list prefixes, versions;
    const char *from, *to;
};

struct origin {
    const struct origin_request *request;
    struct conda conda;
    struct git git;
    struct string_list versions; /* oldest first */
    bool forks; /* the first is a commit on another branch, and the second the common ancestor */
};

/* Only origin_install() needs the case. Call origin_close() whether or not this succeeds. */
int origin_open(struct origin *origin, const struct origin_request *request,
                const struct test_case *test);
void origin_close(struct origin *origin);

const char *origin_kind(const struct origin *origin);

/* The package or repository; NULL for prefixes. */
const char *origin_name(const struct origin *origin);

/* Are the versions commits, each the parent of the next? */
bool origin_is_history(const struct origin *origin);

/* The caller frees the results of these two. */
char *origin_label(const struct origin *origin, const char *version);
char *origin_install(struct origin *origin, const char *version); /* its prefix, or NULL */

#endif
