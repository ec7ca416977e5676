/* conda-forge, through micromamba, mamba or conda. */
#ifndef MEMSLOPE_VERSIONS_ORIGIN_CONDA_CHANNEL_H
#define MEMSLOPE_VERSIONS_ORIGIN_CONDA_CHANNEL_H

#include "support/pool.h"

struct conda_release {
    const char *version;
    struct texts builds;
};

struct conda_releases {
    LIST_OF(struct conda_release);
};

/* Its path; or NULL, with an error that says how to get one. */
const char *conda_find_client(void);

/* Packages and versions become a folder's name and a word of a command. */
int conda_check_name(const char *what, const char *name);

/* From the cache, if they were asked for lately. None, with an error, if they cannot be had. */
struct conda_releases conda_list_releases(const char *package);

/* Installs packages, such as "hdf5 ==1.14.3 nompi*", into a new prefix. */
int conda_create(const char *prefix, struct texts specs);

#endif
