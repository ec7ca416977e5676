/* The commits of a repository, which is only ever read. Commits are full hashes. */
#ifndef MEMSLOPE_GIT_H
#define MEMSLOPE_GIT_H

#include "support/text.h"

struct git {
    char *folder;  /* where revisions are resolved */
    char *objects; /* what to clone */
    char *name;
};

/* A folder, or a URL, which is mirrored in the cache. Call git_close() whatever this returns. */
int git_open(struct git *git, const char *repository);
void git_close(struct git *git);

/* The caller frees the results of these three. */
char *git_resolve(const struct git *git, const char *revision);
char *git_label(const struct git *git, const char *commit); /* its short hash and subject */
char *git_merge_base(const struct git *git, const char *a, const char *b); /* NULL if none */

int git_parents(const struct git *git, const char *commit, struct string_list *parents);

/*
 * Appends a line of descent from an ancestor (or with NULL, the root) to a commit, both included.
 * At a merge it takes the first parent that leads to the ancestor.
 */
int git_path(const struct git *git, const char *ancestor, const char *commit,
             struct string_list *commits);

/* Makes a work tree of that commit, as a clone that borrows the repository's objects. */
int git_check_out(const struct git *git, const char *commit, const char *folder);

#endif
