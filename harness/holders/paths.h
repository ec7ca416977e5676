/* The likeliest path from a root to each block. See docs/internals/holders.md. */
#ifndef MEMSLOPE_HOLDERS_PATHS_H
#define MEMSLOPE_HOLDERS_PATHS_H

#include "holders/caches.h"

/* The blocks of one stack that one root holds by way of the same other stacks. */
struct path {
    uint32_t parent; /* 0 for a root's own, which has no stack and no blocks */
    uint32_t stack;
    uint32_t root;
    uint32_t length;
    struct look_amount amount;
};

struct paths {
    ARRAY_OF(struct path) all; /* the first stands for none */
    uint32_t *of_block;
};

/* It adds to the caches the blocks whose paths lead through their entries. */
void paths_find(struct paths *paths, const struct graph *graph, struct membership *caches);

#endif
