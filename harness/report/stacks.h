/* A result's growing stacks, as flame graphs want them. They live in the pool. */
#ifndef MEMSLOPE_REPORT_STACKS_H
#define MEMSLOPE_REPORT_STACKS_H

#include "model/result.h"
#include "report/lookup.h"

struct growing_stack {
    struct texts frames; /* outermost first */
    size_t entry;        /* the first frame inside a library, if it is less than the count */
    double slope;
};

struct growing_stacks {
    LIST_OF(struct growing_stack);
};

/* A site's unlisted stacks are one more, so that the slopes add up. */
struct growing_stacks growing_stacks_of(struct result_sites sites);

/* Groups are a lookup with a list of sites under each name. One that it lacks is empty. */
void site_groups_add(struct map *groups, const char *name, const struct result_site *site);
struct result_sites site_group(const struct map *groups, const char *name);
struct map *site_groups_by_metric(const struct result *result);

#endif
