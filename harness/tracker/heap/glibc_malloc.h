/*
 * The mappings of glibc's allocator, which `heap` already accounts for. The kernel merges them with
 * their neighbours, so they are known by their bytes. The layouts used here date from glibc 2.3.
 */
#ifndef MEMSLOPE_GLIBC_MALLOC_H
#define MEMSLOPE_GLIBC_MALLOC_H

#include "tracker/heap/allocator.h"
#include "tracker/sampling/ledger.h"
#include "tracker/tracker.h"

/* The large blocks that have a mapping each. */
extern struct ledger mapped_chunks;

/* By how much others than the allocator have moved the end of its main arena, with sbrk(). */
extern int64_t program_break_bytes;

/* The size of a live block's own mapping, or 0 if it has none. */
static ALWAYS_INLINE int64_t glibc_chunk_mapping(const void *block)
{
    enum { IS_MMAPPED = 2, FLAG_BITS = 7 };
    const size_t *header = (const size_t *)block - 2; /* padding before the chunk, then its size */

    if (UNLIKELY(!allocator.is_glibc) || LIKELY(!(header[1] & IS_MMAPPED)))
        return 0;
    return (int64_t)(header[0] + (header[1] & ~(size_t)FLAG_BITS));
}

static inline const void *glibc_chunk_mapping_start(const void *block)
{
    const size_t *header = (const size_t *)block - 2;
    return (const char *)header - header[0];
}

/* The sizes of the threads' arenas. Those beyond the table count only in the total. */
struct arena_tally {
    int64_t total, largest;
    size_t count;
    struct {
        uintptr_t arena;
        int64_t bytes;
    } rows[256];
};

/* How much of a private, anonymous, writable mapping belongs to the arenas of threads. It is added
 * to the tally, if there is one. */
int64_t glibc_arena_bytes(uintptr_t start, uintptr_t end, struct arena_tally *tally);

#endif
