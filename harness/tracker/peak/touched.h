/* How much of a mapping takes memory. OpenBLAS maps 32 MB for each core, and touches little. */
#ifndef MEMSLOPE_TOUCHED_H
#define MEMSLOPE_TOUCHED_H

#include <stddef.h>
#include <stdint.h>

/* A descriptor for touched_bytes(), which the caller closes; or -1. */
int touched_open(void);

/* Estimated from a sample, above 16 MB. A small range counts whole, and so does an unknown one. */
size_t touched_bytes(int pagemap, uintptr_t start, uintptr_t end);

#endif
