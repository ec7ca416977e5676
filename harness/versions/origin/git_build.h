#ifndef MEMSLOPE_VERSIONS_ORIGIN_GIT_BUILD_H
#define MEMSLOPE_VERSIONS_ORIGIN_GIT_BUILD_H

#include "versions/origin/git.h"

int git_build_check(const char *command);

/* The prefix, in the cache, that the shell command installs this commit into; or NULL. */
const char *git_build(const struct git *git, const char *commit, const char *command);

#endif
