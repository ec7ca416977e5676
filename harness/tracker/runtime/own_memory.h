/*
 * The tracker's memory. It comes straight from the kernel, past any wrapper or patch of libc's
 * mmap(), and is listed so that no metric counts it. It lasts as long as the process.
 *
 * Every function is lock-free, and so safe from any thread, a signal handler or a forked child.
 */
#ifndef MEMSLOPE_OWN_MEMORY_H
#define MEMSLOPE_OWN_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed pages that cost nothing until they are touched, or NULL. */
void *own_memory_map(size_t size);

/* A zeroed block, aligned to a cache line, or NULL. Small ones share a mapping. */
void *own_memory_allocate(size_t size);

/* Fills an empty slot with such a block, whichever thread is first. False if it stays empty. */
bool own_memory_allocate_once(void **slot, size_t size);

/* A shared, writable mapping of a file, which may be shorter than `size`; or NULL and errno. */
void *own_memory_map_file(int fd, size_t size);

/* Could this much more be mapped now? */
bool own_memory_has_room(size_t size);

int64_t own_memory_private_bytes(void);
int64_t own_memory_shared_bytes(void);
int64_t own_memory_resident_bytes(void); /* asks the kernel, so not for a hot path */

/* The same of any range that starts on a page, and is mapped throughout. */
int64_t resident_bytes_in(const void *start, size_t size);

/* Every mapping, as a start and a size, for the supervisor to read. */
const void *own_memory_ranges(uint64_t *count);

/* Visits the mappings made since the last call. One thread at a time. */
void own_memory_visit_new(void (*visit)(const void *start, size_t size));

#endif
