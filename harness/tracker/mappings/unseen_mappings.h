/*
 * For --log-allocs: finds, in the kernel's list, the mappings that no wrapper saw being made, as by
 * a raw system call or from inside libc. They are logged without a stack.
 */
#ifndef MEMSLOPE_UNSEEN_MAPPINGS_H
#define MEMSLOPE_UNSEEN_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

/* These addresses are accounted for. Any thread may call it. */
void unseen_mappings_exclude(const void *start, size_t size);

/* Logs those that are new since the last call. For the holder of the marks' lock. */
void unseen_mappings_log(int64_t iteration);

void unseen_mappings_after_fork(void);

#endif
