/*
 * An interpreter's own allocator would hide its objects, and glibc's takes twice as long over
 * them. So each thread keeps the small blocks that objects leave, for the next ones. They are
 * malloc()'s blocks throughout, and count only while they are in use.
 */
#include "tracker/heap/heap.h"
#include "tracker/interpreter.h"

#include <stdlib.h>

enum { STEP = 16, CHUNK_HEADER = sizeof(size_t), MOST_SPARE_BYTES = 4 << 20 };
enum { LARGEST = (SPARE_SIZES - 1) * STEP - CHUNK_HEADER };

/* glibc rounds a block with its header up to a multiple of STEP. */
static ALWAYS_INLINE size_t steps_of(size_t size)
{
    return (size + CHUNK_HEADER + STEP - 1) / STEP;
}

/* Of a small block that is counted; for any other, more than LARGEST. */
static ALWAYS_INLINE size_t small_size_of(const void *block)
{
    const shadow_cell *cell = heap_find(block, true);

    return cell ? (shadow_read(cell, true) & shadow_size_mask(true)) - 1 : SIZE_MAX;
}

static ALWAYS_INLINE void *take_block(size_t size)
{
    struct counters *counters = thread_counters;
    void **block =
        LIKELY(counters && size <= LARGEST) ? counters->spare.lists[steps_of(size)] : NULL;

    if (UNLIKELY(!block))
        return allocator.malloc(size);
    counters->spare.lists[steps_of(size)] = *block;
    counters->spare.bytes -= steps_of(size) * STEP;
    __builtin_prefetch(*block, 1);
    __builtin_prefetch(shadow_find(*block, true), 1);
    *block = NULL; /* it would look like a pointer that holds the next */
    return block;
}

static void *object_malloc(void *context, size_t size)
{
    (void)context;
    size += size == 0;
    return heap_add_block(take_block(size), size, THIS_CALL(), true, size <= LARGEST);
}

static void *object_calloc(void *context, size_t count, size_t size)
{
    size_t bytes;

    (void)context;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > LARGEST)
        return calloc(count, size);
    bytes += bytes == 0;

    void *block = take_block(bytes);
    return heap_add_block(block ? memset(block, 0, bytes) : NULL, bytes, THIS_CALL(), true, true);
}

static void object_free(void *context, void *block)
{
    struct counters *counters = thread_counters;
    const size_t size = small_size_of(block);

    (void)context;
    if (UNLIKELY(size > LARGEST || !counters || counters->spare.bytes >= MOST_SPARE_BYTES ||
                 !heap_remove_quickly(block, true))) {
        free(block);
        return;
    }
    *(void **)block = counters->spare.lists[steps_of(size)];
    counters->spare.lists[steps_of(size)] = block;
    counters->spare.bytes += steps_of(size) * STEP;
}

/* A small block must come from the lists that it will return to, or those would only ever grow. */
static void *object_realloc(void *context, void *block, size_t size)
{
    size += size == 0;
    if (size > LARGEST)
        return realloc(block, size);

    void *moved = heap_add_block(take_block(size), size, THIS_CALL(), true, size <= LARGEST);
    if (moved && block) {
        const size_t old_size = allocator.usable_size(block);
        memcpy(moved, block, old_size < size ? old_size : size);
        object_free(context, block);
    }
    return moved;
}

const struct object_allocator *memslope_probe_object_allocator(void)
{
    static const struct object_allocator functions = {NULL, object_malloc, object_calloc,
                                                      object_realloc, object_free};

    return allocator.is_glibc && shadow.wide && !settings.quarantine ? &functions : NULL;
}
