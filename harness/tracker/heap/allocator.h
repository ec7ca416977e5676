/* The allocator that the program would use without the tracker. */
#ifndef MEMSLOPE_ALLOCATOR_H
#define MEMSLOPE_ALLOCATOR_H

#include "tracker/tracker.h"

#include <stdbool.h>
#include <stddef.h>

struct allocator {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void (*free)(void *block);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    size_t (*usable_size)(void *block);
    bool is_glibc;
};

/* malloc and calloc work at any time; the rest only after allocator_resolve(). */
extern INTERNAL struct allocator allocator;

void allocator_resolve(void);

/* Is this function in the same library as the allocator? */
bool allocator_provides(void *function);

/* dlsym() may allocate before there is an allocator. Such a block is never freed, and is followed
 * by at least this many readable bytes; any other block gives 0. */
size_t allocator_bootstrap_extent(const void *block);

#endif
