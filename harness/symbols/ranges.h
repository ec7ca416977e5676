/* Finds the address range that holds an address. Add all ranges, sort once, then look up. */
#ifndef MEMSLOPE_RANGES_H
#define MEMSLOPE_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start, end; /* `end` is past the last byte */
    const void *item;
};

/* Zeroed is empty. The owner frees `items`. */
struct ranges {
    struct range *items;
    size_t count;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const void *item);
void ranges_sort(struct ranges *ranges);

/*
 * The ranges that start last at or before the address and reach it: *count of them, side by side.
 * `count` may be NULL. Returns NULL if there is none.
 */
const struct range *ranges_find(const struct ranges *ranges, uint64_t address, size_t *count);

#endif
