/*
 * The mappings of glibc's allocator, which `heap` already accounts for. The kernel merges them with
 * their neighbours, so they are known by their bytes. No call tells them that is quick and takes no
 * lock, so this reads headers, of which it needs only what has held from glibc 2.3 to 2.43.
 */
#ifndef MEMSLOPE_GLIBC_MALLOC_H
#define MEMSLOPE_GLIBC_MALLOC_H

#include "tracker/heap/allocator.h"
#include "tracker/mappings/range_set.h"
#include "tracker/sampling/ledger.h"
#include "tracker/tracker.h"

/* The large blocks that have a mapping each. */
extern struct ledger mapped_chunks;

/* By how much others than the allocator have moved the end of its main arena, with sbrk(). */
extern int64_t program_break_bytes;

/* The word before a block has its size, and these flags. */
enum { CHUNK_IS_MAPPED = 2, CHUNK_IN_THREAD_ARENA = 4, CHUNK_FLAGS = 7 };

/* Does this live block have a mapping of its own? */
static ALWAYS_INLINE bool glibc_chunk_is_mapped(const void *block)
{
    return LIKELY(allocator.is_glibc) && UNLIKELY(((const size_t *)block)[-1] & CHUNK_IS_MAPPED);
}

/* That mapping. */
struct range glibc_chunk_mapping(const void *block);

/* Is it in a mapping that stands in for the break, as under glibc.malloc.hugetlb=2? */
bool glibc_chunk_is_off_break(const void *block);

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
