/* Which stack made each mapping that a wrapper saw, for `mapped` and `shared`. From any thread. */
#ifndef MEMSLOPE_CHARGED_RANGES_H
#define MEMSLOPE_CHARGED_RANGES_H

#include "record/record.h"

/* Charges a new mapping to the present stack. Release whatever it has replaced first. */
void charged_ranges_add(const void *start, size_t size, enum builtin_metric metric);

/* Before these addresses are unmapped: afterwards, another thread may own them. */
void charged_ranges_release(const void *start, size_t size);

/* The size of the charged range from this address on, and its metric; or 0. */
size_t charged_ranges_find(const void *address, enum builtin_metric *metric);

/* Has a mapping gone uncharged, for want of room? */
bool charged_ranges_overflowed(void);

/* Finds what is touched of the private ones that overlap these, and charges it. It sets errno. */
void charged_ranges_weigh(uintptr_t start, uintptr_t end);
int64_t charged_ranges_touched(void); /* the bytes of all */

void charged_ranges_after_fork(void);

#endif
