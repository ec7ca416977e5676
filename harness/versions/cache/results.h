/* Results that are kept, so that a scan can be repeated or resumed without measuring again. */
#ifndef MEMSLOPE_VERSIONS_CACHE_RESULTS_H
#define MEMSLOPE_VERSIONS_CACHE_RESULTS_H

#include "run/case.h"

/*
 * Where the result of this run is kept; each `variant` of it has another place. NULL if there is no
 * cache, which only makes a scan slower.
 */
const char *cached_result_path(const struct test_case *test, const struct measure_options *options,
                               const char *prefix, const struct executable *executable,
                               uint64_t variant);

/* One with a verdict that its own metrics bear out, or NULL. */
const struct result *cached_result_read(const char *path);

void cached_result_write(const char *path, const struct result *result);

#endif
