/* The commits of a repository, which is only ever read. Commits are full hashes. */
#ifndef MEMSLOPE_VERSIONS_ORIGIN_GIT_H
#define MEMSLOPE_VERSIONS_ORIGIN_GIT_H

#include "support/pool.h"

struct git {
    const char *folder;  /* where revisions are resolved */
    const char *objects; /* what to clone */
    const char *name;
};

/* A folder, or a URL, which is mirrored in the cache. */
int git_open(struct git *git, const char *repository);

const char *git_resolve(const struct git *git, const char *revision);
const char *git_label(const struct git *git, const char *commit); /* its short hash and subject */
const char *git_merge_base(const struct git *git, const char *a, const char *b); /* NULL if none */
struct texts git_parents(const struct git *git, const char *commit);

/*
 * Appends a line of descent from an ancestor (or with NULL, the root) to a commit, both included.
 * At a merge it takes the first parent that leads to the ancestor.
 */
int git_path(const struct git *git, const char *ancestor, const char *commit,
             struct texts *commits);

/* Makes a work tree of that commit, as a clone that borrows the repository's objects. */
int git_check_out(const struct git *git, const char *commit, const char *folder);

#endif
