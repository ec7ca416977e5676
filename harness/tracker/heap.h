/* Counts the blocks that the allocator hands out. This is the hot path. */
#ifndef MEMSLOPE_HEAP_H
#define MEMSLOPE_HEAP_H

#include "tracker/counters.h"
#include "tracker/glibc_malloc.h"
#include "tracker/settings.h"
#include "tracker/shadow.h"

/* While this is above 0, what the thread allocates is the tracker's own, and is not counted. */
extern THREAD_LOCAL unsigned heap_pause_depth;

static inline void heap_pause(void)
{
    heap_pause_depth++;
}

static inline void heap_resume(void)
{
    heap_pause_depth--;
}

/* Starts counting, if the first allocation has not. False if it is too early or there is no room.
 */
bool heap_start(void);

/* Was a block left uncounted because there was no memory for its shadow? */
bool heap_lost_count(void);

/* Does malloc(), as the program calls it, reach the tracker? Not if the program has its own. */
bool heap_sees_malloc(void);

/* For a block that has no empty cell yet, or is not to be counted. */
void *heap_add_slowly(void *block, size_t size);

/* For a block that is large enough for --log-allocs, or has a mapping of its own. */
void *heap_note_large(void *block, size_t size, uint32_t stack);

/* In the functions below, `wide` is shadow.wide: a constant where speed matters. */

static ALWAYS_INLINE void heap_put(shadow_cell *cell, struct shadow_entry entry, bool wide)
{
    shadow_put(cell, entry, wide);
    counters_add_allocated(entry.size);
}

static ALWAYS_INLINE void *heap_add_at(shadow_cell *cell, void *block, size_t size,
                                       struct call call, bool wide)
{
    const uint32_t stack = wide ? stacks_charge_heap(counters_accounts(), call, (int64_t)size) : 0;

    heap_put(cell, (struct shadow_entry){size, stack}, wide);
    if (UNLIKELY(glibc_chunk_mapping(block) || (wide && size > settings.largest_unlogged)))
        return heap_note_large(block, size, stack);
    return block;
}

/* Returns the block, which may be NULL. */
static ALWAYS_INLINE void *heap_add_as(void *block, size_t size, struct call call, bool wide)
{
    shadow_cell *cell = shadow_find(block, wide);

    if (UNLIKELY(!block || !cell || heap_pause_depth || !shadow_is_empty(cell, wide)))
        return heap_add_slowly(block, size);
    return heap_add_at(cell, block, size, call, wide);
}

static ALWAYS_INLINE void *heap_add(void *block, size_t size)
{
    return heap_add_as(block, size, THIS_CALL(), shadow.wide);
}

/* The cell of a counted block, else NULL. */
static ALWAYS_INLINE shadow_cell *heap_find(const void *block, bool wide)
{
    shadow_cell *cell = shadow_find(block, wide);
    return LIKELY(cell && shadow_read(cell, wide)) ? cell : NULL;
}

/* Takes off the counts what has been taken out of its cell. */
static ALWAYS_INLINE void heap_release(struct shadow_entry entry, bool wide)
{
    if (wide)
        stacks_adjust(counters_accounts(), entry.stack, -(int64_t)entry.size);
    counters_add_freed(entry.size);
}

/* Call before the real free: after it, another thread may own the address. */
static ALWAYS_INLINE void heap_remove(shadow_cell *cell, bool wide)
{
    heap_release(shadow_take(cell, wide), wide);
}

/* Puts an entry back, perhaps with a new size, and leaves the old one for heap_release(). */
void heap_put_back(shadow_cell *cell, struct shadow_entry entry);

/* Call before a block that was counted goes back to the allocator. */
static ALWAYS_INLINE void heap_forget_mapping(const void *block)
{
    int64_t mapping = glibc_chunk_mapping(block);
    if (UNLIKELY(mapping))
        ledger_remove(&mapped_chunks, mapping);
}

#endif
