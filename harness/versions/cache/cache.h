/* What is kept between commands, under $XDG_CACHE_HOME/memslope. Several may share it at once. */
#ifndef MEMSLOPE_VERSIONS_CACHE_CACHE_H
#define MEMSLOPE_VERSIONS_CACHE_CACHE_H

#include <stdbool.h>

/* Its folders. */
#define CACHE_CONDA   "conda" /* installed releases */
#define CACHE_GIT     "git"   /* built commits */
#define CACHE_RESULTS "steps" /* of the versions that were measured */

/* Paths are in the pool. This one makes nothing. Each fails if the format is a newer one. */
const char *cache_root(void);

/* Makes the part if need be. From then on, the cache cannot be cleared under this command. */
const char *cache_path(const char *part, const char *name);

/*
 * The folder of that name, which `fill` is asked to make unless it has finished doing so before.
 * A prefix has its own path built in, so it is filled in place, under a lock. What `fill` puts in
 * the pool, such as the log of a build, is released when it returns.
 */
const char *cache_prefix(const char *part, const char *name,
                         int (*fill)(const char *folder, const void *context), const void *context);

bool cache_prefix_is_complete(const char *folder);

/* Fails if another command is using the cache. */
int cache_clear(const char *part);

#endif
