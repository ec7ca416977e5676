/* A package's releases on conda-forge, each installed with what a case needs beside it. */
#ifndef MEMSLOPE_VERSIONS_ORIGIN_CONDA_H
#define MEMSLOPE_VERSIONS_ORIGIN_CONDA_H

#include "run/case.h"
#include "versions/origin/conda_channel.h"

struct conda {
    const char *package;
    const struct test_case *test;
    struct conda_releases releases; /* none until they are needed */
};

int conda_open(struct conda *conda, const char *package, const struct test_case *test);

/* Oldest first. None, with an error, if they cannot be had. */
struct texts conda_versions(struct conda *conda);

/* Is `version` that one, or of the series that it names, as 1.14.3 is of 1.14? */
bool conda_version_matches(const char *version, const char *wanted);

/* Its prefix in the cache, or NULL. A series, or NULL, gives the newest. */
const char *conda_install(struct conda *conda, const char *version);

#endif
