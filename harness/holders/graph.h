/* Every word of a stopped process that points into a block, found in one pass over its memory. */
#ifndef MEMSLOPE_HOLDERS_GRAPH_H
#define MEMSLOPE_HOLDERS_GRAPH_H

#include "holders/blocks.h"
#include "holders/frames.h"
#include "holders/python/objects.h"

struct pointer {
    uint32_t block : 31;
    uint32_t is_interior : 1;
};

/* A pointer that lies in no block. */
struct root {
    uint64_t place; /* as in struct look_entry */
    struct pointer pointer;
    uint8_t kind; /* an enum root_kind */
    bool is_libcs, is_interpreters;
};

struct graph {
    const struct target *target;
    struct blocks blocks;
    ARRAY_OF(struct root) roots; /* those in memory come first, by address */
    ARRAY_OF(struct pointer) pointers;
    uint32_t *first_pointers; /* of each block, and then their count */

    struct python_heap python;
    ARRAY_OF(struct python_variable) python_variables;
};

void graph_read(struct graph *graph, struct target *target, const thread_list *threads,
                const struct frames *frames);

#define EACH_POINTER(pointer_, graph, block)                                                       \
    for (const struct pointer *(pointer_) =                                                        \
             (graph)->pointers.items + (graph)->first_pointers[block];                             \
         (pointer_) < (graph)->pointers.items + (graph)->first_pointers[(block) + 1];              \
         (pointer_)++)

#endif
