/* From the paths to the entries of an answer. */
#ifndef MEMSLOPE_HOLDERS_SUMMARY_H
#define MEMSLOPE_HOLDERS_SUMMARY_H

#include "holders/paths.h"

typedef ARRAY_OF(struct look_entry) entry_list;

void summary_add(entry_list *entries, struct graph *graph, const struct paths *paths,
                 const struct caches *caches);

#endif
