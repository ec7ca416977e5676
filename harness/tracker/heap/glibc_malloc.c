#include "tracker/heap/glibc_malloc.h"

#include "tracker/heap/shadow.h"
#include "tracker/runtime/kernel.h"

/* An arena is made of heaps. Each reserves this much, aligned, and opens it from the bottom. */
static const uintptr_t HEAP_SPAN = (uintptr_t)8 * 1024 * 1024 * sizeof(long);

struct heap_header {
    uintptr_t arena; /* just after the header of the arena's first heap */
    uintptr_t previous_heap;
    size_t size, accessible_size;
};

struct ledger mapped_chunks;
int64_t program_break_bytes;

static bool is_heap(uintptr_t address)
{
    struct heap_header header;

    if (!kernel_peek(address, &header, sizeof header))
        return false;
    uintptr_t arena_offset = header.arena % HEAP_SPAN;
    return header.arena > HEAP_SPAN && arena_offset >= sizeof header && arena_offset <= 256 &&
           header.previous_heap % HEAP_SPAN == 0 && header.size > 0 && header.size % 4096 == 0 &&
           header.size <= header.accessible_size && header.accessible_size <= HEAP_SPAN;
}

int64_t glibc_arena_bytes(uintptr_t start, uintptr_t end)
{
    int64_t bytes = 0;

    if (!allocator.is_glibc)
        return 0;
    for (uintptr_t heap = (start + HEAP_SPAN - 1) & ~(HEAP_SPAN - 1); heap < end;
         heap += HEAP_SPAN) {
        bool full = end - heap >= HEAP_SPAN;
        /* A full heap has handed out blocks. Asking first spares a read per 64 MiB of an array. */
        if ((!full || shadow_find((void *)heap, shadow.wide)) && is_heap(heap))
            bytes += (int64_t)(full ? HEAP_SPAN : end - heap);
    }
    return bytes;
}
