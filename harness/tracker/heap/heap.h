/* Counts the blocks that the allocator hands out. This is the hot path. */
#ifndef MEMSLOPE_HEAP_H
#define MEMSLOPE_HEAP_H

#include "tracker/family/follower.h"
#include "tracker/heap/counters.h"
#include "tracker/heap/glibc_malloc.h"
#include "tracker/heap/shadow.h"
#include "tracker/peak/peak.h"
#include "tracker/runtime/settings.h"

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

/* Starts counting, if the first allocation has not. False if it is too early, or out of room. */
bool heap_start(void);

/* In the main thread, outside any allocation: sees whether glibc takes its memory from the break.
 */
void heap_find_main_arena(void);

/* Was a block left uncounted because there was no memory for its shadow? */
bool heap_lost_count(void);

/* Has a sanitizer replaced the allocator? UBSan does not. */
bool heap_is_sanitized(void);

/* If not, it reports a fault. Not from within an allocation. */
bool heap_can_be_counted(void);

/* For a request that has failed with this error number. `more` is what it would have added. */
void heap_note_refusal(int error, size_t size, size_t more);

/* heap_add() for a block that is unusual in any way. */
void *heap_add_slowly(void *block, size_t size, const void *return_address);

/* In the functions below, `wide` is shadow.wide: a constant where speed matters. */

/* Returns the block, which may be NULL. */
static ALWAYS_INLINE void *heap_add_block(void *block, size_t size, struct call call, bool wide,
                                          bool may_share)
{
    struct counters *counters = thread_counters;
    shadow_cell *cell = shadow_find(block, wide);

    if (UNLIKELY(!block || !cell || !counters || heap_pause_depth || glibc_chunk_is_mapped(block) ||
                 (wide && (counters->accounts.busy || size > settings.largest_unlogged)) ||
                 !shadow_is_empty(cell, wide) || follower_has_news() ||
                 peak_look_is_due(counters, size)))
        return heap_add_slowly(block, size, call.return_address);

    counter_add(&counters->allocated, size);
    const uint32_t stack =
        wide ? stack_accounts_charge(&counters->accounts, call, (int64_t)size, may_share) : 0;
    shadow_put(cell, (struct shadow_entry){size, stack}, wide);
    return block;
}

static ALWAYS_INLINE void *heap_add_as(void *block, size_t size, struct call call, bool wide)
{
    return heap_add_block(block, size, call, wide, false);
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
    if (glibc_chunk_is_mapped(block)) {
        const struct range mapping = glibc_chunk_mapping(block);
        ledger_remove(&mapped_chunks, (int64_t)(mapping.end - mapping.start));
    }
}

/* Call when a block is counted again after that. */
void heap_note_mapping(const void *block);

/* Removes the usual block. For any other it does nothing, and returns false. */
static ALWAYS_INLINE bool heap_remove_quickly(const void *block, bool wide)
{
    struct counters *counters = thread_counters;
    shadow_cell *cell = heap_find(block, wide);

    if (UNLIKELY(!cell || !counters || glibc_chunk_is_mapped(block)))
        return false;
    if (wide && !levels_in_array(&counters->accounts.levels, shadow_stack(cell)))
        return false;

    const struct shadow_entry entry = shadow_take(cell, wide);
    if (wide)
        levels_add_in_array(&counters->accounts.levels, entry.stack, -(int64_t)entry.size);
    counter_add(&counters->freed, entry.size);
    return true;
}

#endif
