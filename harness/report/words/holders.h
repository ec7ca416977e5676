/* What holds a site's memory, in words. */
#ifndef MEMSLOPE_REPORT_WORDS_HOLDERS_H
#define MEMSLOPE_REPORT_WORDS_HOLDERS_H

#include "model/result.h"

/* A line for what is lost and for each holder, the largest first. */
void holders_add_lines(struct texts *lines, const struct result_site *site);

/* "HDF5's chunk cache and metadata cache" */
const char *holders_cache_names(const struct result *result);

/* Sentences on each known cache, and on held growth that looks like another. */
void holders_add_remarks(struct texts *remarks, const struct result *result);

#endif
