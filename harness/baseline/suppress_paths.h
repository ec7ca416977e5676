/* A baseline names suppression files from its own folder, so that it works from any other. */
#ifndef MEMSLOPE_SUPPRESS_PATHS_H
#define MEMSLOPE_SUPPRESS_PATHS_H

#include "model/baseline.h"

/* Adds the entry's files that are not in the list already. */
void suppress_paths_take(struct texts *paths, const struct entry *entry, const char *baseline);

/* Rewrites the paths in a new entry, which are from the current folder. */
void suppress_paths_store(struct entry *entry, const char *baseline);

/* Fails if the entry names one that will not be there to read again. */
int suppress_paths_check(const struct entry *entry, const char *baseline);

#endif
