/*
 * Under another allocator than glibc's: which addresses are the allocator's, which `heap` accounts
 * for, and which the program's. The module that calls mmap() tells, so no allocator's layout
 * matters. From any thread.
 */
#ifndef MEMSLOPE_OWNERS_H
#define MEMSLOPE_OWNERS_H

#include "record/record.h"
#include "tracker/mappings/range_set.h"

/* After pages have been mapped, with any protection. */
void owners_add(struct range pages, bool by_allocator);

/* Before pages are unmapped: afterwards, another thread may own them. */
void owners_remove(struct range pages);

/* For the first block in a new region. If its mapping was missed, others will be. */
void owners_check_block(const void *block);

enum allocator_sight owners_sight(void);

/* Not for glibc, unless its main arena has left the break: its other mappings are known anyway. */
bool owners_are_kept(void);

/* How much of a private mapping is the allocator's, or cannot be told from that. */
int64_t owners_allocator_bytes(struct range mapping, bool anonymous, enum allocator_sight as_if);

/* Of the mappings that the allocator was seen to make. The time is in proportion to their size. */
int64_t owners_allocator_resident_bytes(void);

void owners_after_fork(void);

#endif
