/* The allocator that the program would use without the tracker. */
#ifndef MEMSLOPE_ALLOCATOR_H
#define MEMSLOPE_ALLOCATOR_H

#include "tracker/tracker.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/*
 * While this is on, the calling thread's blocks come from the tracker's own space, as far as that
 * goes. How a heap fragments can turn on 16 bytes, so the tracker's start must not shift it.
 */
void allocator_divert(bool on);

/* Is this function in the same library as the allocator? */
bool allocator_provides(void *function);

/* Is this address in the library of another allocator than glibc's? It takes no lock once it has
 * been called, and the allocator itself may be the caller. */
bool allocator_holds(const void *address);

/* glibc's blocks in use, with their headers and padding. It takes
 * the allocator's locks, and as long as its free lists are. */
int64_t allocator_bytes_in_blocks(void);

/* A block from that space, as dlsym() gets before there is an allocator, is never freed. It is
 * followed by at least this many readable bytes; any other block gives 0. */
size_t allocator_bootstrap_extent(const void *block);

#endif
