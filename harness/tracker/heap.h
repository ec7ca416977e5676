/* Counts the blocks that the allocator hands out. This is the hot path. */
#ifndef MEMSLOPE_HEAP_H
#define MEMSLOPE_HEAP_H

#include "tracker/counters.h"
#include "tracker/glibc_malloc.h"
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

/* An empty cell for a new block, or NULL if it is not to be counted. */
shadow_cell *heap_prepare_cell(const void *block);

/* Returns the block, which may be NULL. */
static ALWAYS_INLINE void *heap_add(void *block, size_t size)
{
    shadow_cell *cell = shadow_find(block);

    if (UNLIKELY(!block || !cell || *cell || heap_pause_depth)) {
        cell = heap_prepare_cell(block);
        if (!cell)
            return block;
    }
    shadow_put(cell, size);
    counters_add_allocated(size);

    int64_t mapping = glibc_chunk_mapping(block);
    if (UNLIKELY(mapping))
        ledger_add(&mapped_chunks, mapping);
    return block;
}

/* The cell of a counted block, else NULL. */
static ALWAYS_INLINE shadow_cell *heap_find(const void *block)
{
    shadow_cell *cell = shadow_find(block);
    return LIKELY(cell && *cell) ? cell : NULL;
}

/* Call before the real free: after it, another thread may own the address. */
static ALWAYS_INLINE void heap_remove(shadow_cell *cell)
{
    counters_add_freed(shadow_take(cell));
}

/* Call before a block that was counted goes back to the allocator. */
static ALWAYS_INLINE void heap_forget_mapping(const void *block)
{
    int64_t mapping = glibc_chunk_mapping(block);
    if (UNLIKELY(mapping))
        ledger_remove(&mapped_chunks, mapping);
}

#endif
