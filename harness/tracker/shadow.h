/*
 * The requested size of every live block, indexed by its address. Two live blocks never start in
 * one granule, so each has a cell to itself and no lock is needed. A pointer that the tracker never
 * saw finds an empty cell.
 */
#ifndef MEMSLOPE_SHADOW_H
#define MEMSLOPE_SHADOW_H

#include "tracker/tracker.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* 0 is empty, else the size plus 1. A larger size spills into the cells that its block covers. */
typedef uint16_t shadow_cell;

enum {
    SHADOW_SPILLED = UINT16_MAX,
    SHADOW_LEAF_BITS = 26, /* a leaf shadows 64 MiB */
    SHADOW_LEAVES = 1 << (48 - SHADOW_LEAF_BITS),
};

struct shadow {
    shadow_cell **leaves;
    size_t leaf_count; /* 0 until started, so that every look-up misses */
    unsigned granule_bits;
};

extern struct shadow shadow;

/* glibc's blocks are at least 32 bytes apart, and other allocators' 8. */
bool shadow_start(bool glibc_allocator);

/* Like shadow_find(), but makes the leaf. NULL if there is no memory for it. */
shadow_cell *shadow_create(const void *block);

/* The block's cell, or NULL if nothing near it was ever tracked. */
static ALWAYS_INLINE shadow_cell *shadow_find(const void *block)
{
    size_t index = (uintptr_t)block >> SHADOW_LEAF_BITS;
    size_t offset = (uintptr_t)block & ((1U << SHADOW_LEAF_BITS) - 1);
    shadow_cell *leaf = LIKELY(index < shadow.leaf_count) ? LOAD(shadow.leaves[index]) : NULL;

    return LIKELY(leaf) ? leaf + (offset >> shadow.granule_bits) : NULL;
}

static ALWAYS_INLINE void shadow_put(shadow_cell *cell, size_t size)
{
    if (LIKELY(size < SHADOW_SPILLED - 1)) {
        *cell = (shadow_cell)(size + 1);
    } else {
        *cell = SHADOW_SPILLED;
        memcpy(cell + 1, &size, sizeof size);
    }
}

/* Empties a cell that is in use, and returns its size. */
static ALWAYS_INLINE size_t shadow_take(shadow_cell *cell)
{
    size_t size = *cell - 1U;

    if (UNLIKELY(*cell == SHADOW_SPILLED)) {
        memcpy(&size, cell + 1, sizeof size);
        memset(cell + 1, 0, sizeof size);
    }
    *cell = 0;
    return size;
}

#endif
