/*
 * The requested size and the stack of every live block, indexed by its address. Two live blocks
 * never start in one granule, so each has a cell to itself and no lock is needed. A pointer that
 * the tracker never saw finds an empty cell.
 *
 * A narrow cell, for --no-stacks, is 16 bits of size. A wide one is 11 bits of size under 21 of
 * stack id. The size is stored plus 1, so that 0 is empty. One too large for its field spills into
 * the next cells, which its block covers. Every function takes the width as an argument, so that
 * the hot paths can be compiled for each.
 */
#ifndef MEMSLOPE_SHADOW_H
#define MEMSLOPE_SHADOW_H

#include "tracker/tracker.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct shadow_cell shadow_cell;

enum {
    SHADOW_WIDE_SIZE_BITS = 11,
    SHADOW_LEAF_BITS = 26, /* a leaf shadows 64 MiB */
    SHADOW_LEAVES = 1 << (48 - SHADOW_LEAF_BITS),
};

struct shadow {
    char **leaves;
    size_t leaf_count; /* 0 until started, so that every look-up misses */
    unsigned granule_bits;
    bool wide;
};

struct shadow_entry {
    size_t size;
    uint32_t stack;
};

extern INTERNAL struct shadow shadow;

/* glibc's blocks are at least 32 bytes apart, and other allocators' 8. */
bool shadow_start(bool glibc_allocator, bool wide);

/* Like shadow_find(), but makes the leaf. NULL if there is no memory for it. */
shadow_cell *shadow_create(const void *block);

static ALWAYS_INLINE size_t shadow_cell_size(bool wide)
{
    return wide ? sizeof(uint32_t) : sizeof(uint16_t);
}

/* The size field's mask, and the value in it that means "spilled". */
static ALWAYS_INLINE uint32_t shadow_size_mask(bool wide)
{
    return wide ? (1U << SHADOW_WIDE_SIZE_BITS) - 1 : UINT16_MAX;
}

/* The block's cell, or NULL if nothing near it was ever tracked. */
static ALWAYS_INLINE shadow_cell *shadow_find(const void *block, bool wide)
{
    size_t index = (uintptr_t)block >> SHADOW_LEAF_BITS;
    size_t granule = ((uintptr_t)block & ((1U << SHADOW_LEAF_BITS) - 1)) >> shadow.granule_bits;
    char *leaf = LIKELY(index < shadow.leaf_count) ? LOAD(shadow.leaves[index]) : NULL;

    return LIKELY(leaf) ? (shadow_cell *)(leaf + granule * shadow_cell_size(wide)) : NULL;
}

static ALWAYS_INLINE uint32_t shadow_read(const shadow_cell *cell, bool wide)
{
    return wide ? *(const uint32_t *)cell : *(const uint16_t *)cell;
}

/* Of a wide cell. */
static ALWAYS_INLINE uint32_t shadow_stack(const shadow_cell *cell)
{
    return shadow_read(cell, true) >> SHADOW_WIDE_SIZE_BITS;
}

static ALWAYS_INLINE void shadow_write(shadow_cell *cell, uint32_t value, bool wide)
{
    if (wide)
        *(uint32_t *)cell = value;
    else
        *(uint16_t *)cell = (uint16_t)value;
}

/* For a cell that is about to be filled. A fresh page faults twice if it is first only read. */
static ALWAYS_INLINE bool shadow_is_empty(shadow_cell *cell, bool wide)
{
#ifdef __x86_64__
    bool empty;
    if (wide)
        __asm__("orl $0, %0" : "+m"(*(uint32_t *)cell), "=@ccz"(empty));
    else
        __asm__("orw $0, %0" : "+m"(*(uint16_t *)cell), "=@ccz"(empty));
    return empty;
#else
    return shadow_read(cell, wide) == 0;
#endif
}

static ALWAYS_INLINE void shadow_put(shadow_cell *cell, struct shadow_entry entry, bool wide)
{
    const uint32_t spilled = shadow_size_mask(wide);
    const uint32_t stack = wide ? entry.stack << SHADOW_WIDE_SIZE_BITS : 0;

    if (LIKELY(entry.size < spilled - 1)) {
        shadow_write(cell, stack | (uint32_t)(entry.size + 1), wide);
    } else {
        shadow_write(cell, stack | spilled, wide);
        memcpy((char *)cell + shadow_cell_size(wide), &entry.size, sizeof entry.size);
    }
}

/* Empties a cell that is in use, and returns what it held. */
static ALWAYS_INLINE struct shadow_entry shadow_take(shadow_cell *cell, bool wide)
{
    const uint32_t value = shadow_read(cell, wide), spilled = shadow_size_mask(wide);
    struct shadow_entry entry = {(value & spilled) - 1U, wide ? shadow_stack(cell) : 0};

    if (UNLIKELY((value & spilled) == spilled)) {
        char *spill = (char *)cell + shadow_cell_size(wide);
        memcpy(&entry.size, spill, sizeof entry.size);
        memset(spill, 0, sizeof entry.size);
    }
    shadow_write(cell, 0, wide);
    return entry;
}

#endif
