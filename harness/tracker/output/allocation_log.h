/* The list for --log-allocs. Entries wait here until there is a record to write them to. */
#ifndef MEMSLOPE_ALLOCATION_LOG_H
#define MEMSLOPE_ALLOCATION_LOG_H

#include "record/stack_format.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_LOG_ENTRIES = 1 << 16 };
#define LOG_NO_STACK UINT32_MAX

struct log_entry {
    enum allocation_kind kind;
    uint32_t stack;
    uint64_t size;
    int64_t iteration;
    const char *name; /* or NULL */
};

/* The iteration under way, or 0 before the loop. */
int64_t allocation_log_iteration(void);

/* Copies the entry and its name. Lock-free. */
void allocation_log_add(struct log_entry entry);

/* NULL if there is none yet with that index. */
const struct log_entry *allocation_log_entry(size_t index);
int64_t allocation_log_dropped(void);

/* A forked child starts with an empty log. */
void allocation_log_after_fork(void);

#endif
