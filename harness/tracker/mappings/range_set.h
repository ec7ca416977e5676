/* A set of addresses, in fixed space. Zeroed is empty. Its owner does the locking. */
#ifndef MEMSLOPE_RANGE_SET_H
#define MEMSLOPE_RANGE_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RANGE_SET_CAPACITY = 1 << 16 }; /* the kernel's usual limit on mappings */

struct range {
    uintptr_t start, end;
};

/* In order, and apart from each other. */
struct range_set {
    size_t count;
    struct range ranges[RANGE_SET_CAPACITY];
};

/* The whole pages that these bytes lie in. */
struct range range_of_pages(const void *start, size_t size);

/* Each is false, and changes nothing, if there is no room. */
bool range_set_add(struct range_set *set, struct range range);
bool range_set_remove(struct range_set *set, struct range range);

/* How many of the range's bytes the set holds. */
size_t range_set_overlap(const struct range_set *set, struct range range);

/* The first part of the range that the set lacks. If there is none, it does not start below its
 * end. */
struct range range_set_first_gap(const struct range_set *set, struct range range);

#endif
