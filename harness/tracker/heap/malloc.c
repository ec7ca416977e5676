/* The malloc family, as the program sees it. */
#include "tracker/heap/heap.h"
#include "tracker/heap/quarantine.h"
#include "tracker/heap/resizes.h"
#include "tracker/runtime/settings.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

static NO_INLINE void *malloc_with_stack(size_t size)
{
    return heap_add_as(allocator.malloc(size), size, THIS_CALL(), true);
}

static NO_INLINE void *malloc_without_stack(size_t size)
{
    return heap_add_as(allocator.malloc(size), size, (struct call){0}, false);
}

static SLOW_PATH void *malloc_before_start(size_t size)
{
    return heap_add_slowly(allocator.malloc(size), size, __builtin_return_address(0));
}

EXPORTED void *malloc(size_t size)
{
    if (shadow.wide)
        return malloc_with_stack(size);
    return LIKELY(shadow.leaf_count) ? malloc_without_stack(size) : malloc_before_start(size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    void *block = allocator.calloc(count, size);
    size_t bytes;

    if (LIKELY(block))
        return heap_add(block, count * size);
    if (!__builtin_mul_overflow(count, size, &bytes))
        heap_note_refusal(errno, bytes, bytes);
    return NULL;
}

static NO_INLINE void free_slowly(void *block)
{
    shadow_cell *cell = heap_find(block, shadow.wide);

    if (!cell) {
        if (allocator_bootstrap_extent(block))
            return;
        allocator_resolve();
        allocator.free(block);
        return;
    }
    heap_remove(cell, shadow.wide);
    if (settings.quarantine) {
        quarantine_hold(block);
        return;
    }
    heap_forget_mapping(block);
    allocator.free(block);
}

EXPORTED void free(void *block)
{
    if (!block)
        return;
    if (LIKELY(!settings.quarantine && (shadow.wide ? heap_remove_quickly(block, true)
                                                    : heap_remove_quickly(block, false))))
        allocator.free(block);
    else
        free_slowly(block);
}

EXPORTED void free_sized(void *block, size_t size)
{
    (void)size;
    free(block);
}

EXPORTED void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    free_sized(block, size);
}

static ALWAYS_INLINE void *move_block(void *block, size_t old_size, size_t size)
{
    void *moved = size ? heap_add(allocator.malloc(size), size) : NULL;

    if (moved && block)
        memcpy(moved, block, old_size < size ? old_size : size);
    if (moved || !size)
        free(block);
    return moved;
}

static ALWAYS_INLINE void *resize(void *block, size_t size)
{
    shadow_cell *cell = block ? heap_find(block, shadow.wide) : NULL;

    if (!cell) {
        if (block && allocator_bootstrap_extent(block))
            return move_block(block, allocator_bootstrap_extent(block), size);
        allocator_resolve();
        return heap_add(block ? allocator.realloc(block, size) : allocator.malloc(size), size);
    }
    /* The allocator would reuse the old address. A block that keeps its place needs no copy. */
    if (UNLIKELY(settings.quarantine) && (size == 0 || size > allocator.usable_size(block)))
        return move_block(block, allocator.usable_size(block), size);

    resizes_enter(thread_counters);
    heap_forget_mapping(block);
    const struct shadow_entry old = shadow_take(cell, shadow.wide);
    void *resized = allocator.realloc(block, size);
    if (resized || size == 0) {
        heap_add(resized, size);
    } else {
        heap_note_refusal(errno, size, size - old.size);
        heap_put_back(cell, old);
        heap_note_mapping(block);
    }
    resizes_leave(thread_counters);
    /* Last, so that a tick in another thread sees no dip. */
    heap_release(old, shadow.wide);
    peak_note_block(size > old.size ? size - old.size : 0);
    return resized;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return resize(block, size);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    return resize(block, bytes);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    allocator_resolve();
    int error = allocator.posix_memalign(block, alignment, size);
    if (!error)
        heap_add(*block, size);
    else
        heap_note_refusal(error, size, size);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    allocator_resolve();
    return heap_add(allocator.aligned_alloc(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    allocator_resolve();
    return heap_add(allocator.memalign(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    allocator_resolve();
    return heap_add(allocator.memalign((size_t)getpagesize(), size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t whole_pages = size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) / page * page;

    allocator_resolve();
    return heap_add(allocator.memalign(page, whole_pages), size);
}
