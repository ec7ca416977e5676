/* A platform is the libraries, their builds and the rank count: what an entry is for. */
#ifndef MEMSLOPE_BASELINE_PLATFORM_H
#define MEMSLOPE_BASELINE_PLATFORM_H

#include "model/result.h"

struct platform platform_of(struct result_libraries libraries, int ranks);

/* The name of its MPI, or "". */
const char *platform_mpi(const struct platform *platform);

bool platform_same_versions(const struct platform *a, const struct platform *b);

/* A hash that is equal for those with the same versions. */
uint64_t platform_key(const struct platform *platform);

/* By the versions, and by the builds where the entry names them. */
enum match platform_match(const struct platform *recorded, const struct platform *loaded);

/*
 * Among the entries for this MPI and rank count: the same version, else the nearest older, else the
 * nearest newer, library by library in the file's order. NULL if there is none.
 */
struct entry *platform_choose_entry(struct entries entries, const struct platform *loaded);

/* The order of entries in a file, like strcmp(). */
int platform_order(const struct platform *a, const struct platform *b);

/* "hdf5 1.10.8, mpich 4.0.2, 2 ranks" */
const char *platform_describe(const struct platform *platform);

#endif
