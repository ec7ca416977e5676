#include "tracker/heap/glibc_malloc.h"

#include "tracker/heap/shadow.h"
#include "tracker/runtime/kernel.h"

#include <sys/syscall.h>
#include <unistd.h>

/* An arena is made of heaps. Each reserves this much, aligned, and opens it from the bottom. */
static const uintptr_t HEAP_SPAN = (uintptr_t)8 * 1024 * 1024 * sizeof(long);

struct heap_header {
    uintptr_t arena; /* just after the header of the arena's first heap */
    uintptr_t previous_heap;
    size_t size, accessible_size;
};

struct ledger mapped_chunks;
int64_t program_break_bytes;

/* Releases differ in whether the size takes in the header, but it always ends in the last page. */
struct range glibc_chunk_mapping(const void *block)
{
    const size_t *header = (const size_t *)block - 2;
    const size_t padding = header[0] & ~(size_t)CHUNK_FLAGS;
    const char *start = (const char *)header - padding;

    return range_of_pages(start, padding + (header[1] & ~(size_t)CHUNK_FLAGS));
}

bool glibc_chunk_is_off_break(const void *block)
{
    return !(((const size_t *)block)[-1] & (CHUNK_IS_MAPPED | CHUNK_IN_THREAD_ARENA)) &&
           (uintptr_t)block > (uintptr_t)syscall(SYS_brk, 0);
}

/* The arena whose heap starts at the address, or 0. */
static uintptr_t arena_at(uintptr_t address)
{
    struct heap_header header;

    if (!kernel_peek(address, &header, sizeof header))
        return 0;
    uintptr_t arena_offset = header.arena % HEAP_SPAN;
    bool is_heap = header.arena > HEAP_SPAN && arena_offset >= sizeof header &&
                   arena_offset <= 256 && header.previous_heap % HEAP_SPAN == 0 &&
                   header.size > 0 && header.size % 4096 == 0 &&
                   header.size <= header.accessible_size && header.accessible_size <= HEAP_SPAN;
    return is_heap ? header.arena : 0;
}

static void tally_heap(struct arena_tally *tally, uintptr_t arena, int64_t bytes)
{
    size_t row = 0;

    tally->total += bytes;
    while (row < tally->count && tally->rows[row].arena != arena)
        row++;
    if (row == sizeof tally->rows / sizeof *tally->rows)
        return;
    tally->count += row == tally->count;
    tally->rows[row].arena = arena;
    tally->rows[row].bytes += bytes;
    if (tally->rows[row].bytes > tally->largest)
        tally->largest = tally->rows[row].bytes;
}

int64_t glibc_arena_bytes(uintptr_t start, uintptr_t end, struct arena_tally *tally)
{
    int64_t bytes = 0;

    if (!allocator.is_glibc)
        return 0;
    for (uintptr_t heap = (start + HEAP_SPAN - 1) & ~(HEAP_SPAN - 1); heap < end;
         heap += HEAP_SPAN) {
        bool full = end - heap >= HEAP_SPAN;
        /* A full heap has handed out blocks. Asking first spares a read per 64 MiB of an array. */
        uintptr_t arena = !full || shadow_find((void *)heap, shadow.wide) ? arena_at(heap) : 0;
        int64_t size = (int64_t)(full ? HEAP_SPAN : end - heap);

        bytes += arena ? size : 0;
        if (arena && tally)
            tally_heap(tally, arena, size);
    }
    return bytes;
}
