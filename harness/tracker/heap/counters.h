/* Bytes allocated and freed, counted by each thread in a cache line of its own. */
#ifndef MEMSLOPE_COUNTERS_H
#define MEMSLOPE_COUNTERS_H

#include "tracker/stacks/stacks.h"

#include <stdint.h>

enum { SPARE_SIZES = 34 };

/* Both only rise, and pass with their values to the next thread, so a sum never loses a byte. */
struct counters {
    _Alignas(64) uint64_t allocated;
    uint64_t freed;
    uint64_t next_look; /* these two are peak.c's: a value of `allocated`, and one of the level */
    int64_t lowest;
    struct counters *next;
    bool in_use;
    bool is_resizing; /* see resizes.h */
    struct stack_accounts accounts;
    struct {
        size_t bytes;
        void *lists[SPARE_SIZES];
    } spare; /* see spare_blocks.c */
};

/* NULL before the thread's first allocation, and once it has begun to exit. */
extern THREAD_LOCAL struct counters *thread_counters;

void counters_start(void);

/* The first of a list. */
struct counters *counters_all(void);

/* Has the calling thread give its counters back when it exits. */
void counters_watch_thread(void);

/* For a thread that has no counters: claims some if it can, and counts either way. */
void counters_add_slowly(uint64_t allocated, uint64_t freed);

/* Live bytes. While other threads allocate this may read high, but never low: a dip would be taken
 * for the floor. */
int64_t counters_live_bytes(void);

/* NULL when the thread has no counters. */
static ALWAYS_INLINE struct stack_accounts *counters_accounts(void)
{
    return LIKELY(thread_counters) ? &thread_counters->accounts : NULL;
}

static ALWAYS_INLINE void counters_add_allocated(uint64_t bytes)
{
    if (LIKELY(thread_counters))
        counter_add(&thread_counters->allocated, bytes);
    else
        counters_add_slowly(bytes, 0);
}

static ALWAYS_INLINE void counters_add_freed(uint64_t bytes)
{
    if (LIKELY(thread_counters))
        counter_add(&thread_counters->freed, bytes);
    else
        counters_add_slowly(0, bytes);
}

#endif
