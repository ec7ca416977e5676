/*
 * An environment is the libraries, their builds and the rank count: the keys of those names in a
 * baseline's entry. These functions take entries, or what environment_of() returns.
 */
#ifndef MEMSLOPE_BASELINE_ENVIRONMENT_H
#define MEMSLOPE_BASELINE_ENVIRONMENT_H

#include "measure/launch/launch.h"

#include <jansson.h>

json_t *environment_of(const struct launch *launch);

bool environment_same_versions(const json_t *a, const json_t *b);

/* Text that is equal for those with the same versions. The caller frees it. */
char *environment_key(const json_t *environment);

/* The same versions, and the same builds where the entry names them. */
bool environment_matches_exactly(const json_t *entry, const json_t *environment);

/*
 * Among the entries for this MPI and rank count: the same version, else the nearest older, else the
 * nearest newer, library by library in the file's order. NULL if there is none.
 */
json_t *environment_choose_entry(const json_t *entries, const json_t *environment);

/* The order of entries in a file, like strcmp(). */
int environment_order(const json_t *a, const json_t *b);

/* "hdf5 1.10.8, mpich 4.0.2, 2 ranks". The caller frees it. */
char *environment_describe(const json_t *environment);

#endif
