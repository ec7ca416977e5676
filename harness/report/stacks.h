/* A result's growing stacks, as flame graphs want them. */
#ifndef MEMSLOPE_REPORT_STACKS_H
#define MEMSLOPE_REPORT_STACKS_H

#include "support/text.h"

#include <jansson.h>

struct growing_stack {
    struct string_list frames; /* outermost first */
    size_t entry;              /* the first frame inside a library, if it is less than the count */
    double slope;
};

struct growing_stacks {
    struct growing_stack *items;
    size_t count;
};

/* A site's unlisted stacks are one more, so that the slopes add up. */
struct growing_stacks growing_stacks_of(const json_t *sites);
void growing_stacks_free(struct growing_stacks *stacks);

#endif
