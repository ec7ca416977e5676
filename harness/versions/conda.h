/* Releases from conda-forge, through micromamba, mamba or conda. */
#ifndef MEMSLOPE_CONDA_H
#define MEMSLOPE_CONDA_H

#include "run/case.h"

struct conda {
    char *package;
    const struct test_case *test; /* what it needs is installed beside the package */
    json_t *index;                /* builds by version; NULL until it is loaded */
};

/* Call conda_close() whether or not this succeeds. */
int conda_open(struct conda *conda, const char *package, const struct test_case *test);
void conda_close(struct conda *conda);

/* Oldest first. */
int conda_list_versions(struct conda *conda, struct string_list *versions);

/* Is `version` that one, or of the series that it names, as 1.14.3 is of 1.14? */
bool conda_version_matches(const char *version, const char *wanted);

/* Its prefix in the cache, for the caller to free. A series, or NULL, gives the newest. */
char *conda_install(struct conda *conda, const char *version);

/* Its path, for the caller to free; or NULL, with an error that says how to get one. */
char *conda_find_client(void);

#endif
