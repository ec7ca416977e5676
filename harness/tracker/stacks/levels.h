/*
 * How much each stack holds. A thread adds to counters of its own, also when it frees what another
 * allocated, and a checkpoint collects the changes of all.
 */
#ifndef MEMSLOPE_LEVELS_H
#define MEMSLOPE_LEVELS_H

#include "tracker/tracker.h"

#include <stddef.h>
#include <stdint.h>

enum { STACKS_PER_PAGE = 32 };

/* One thread's counters for a run of stack ids. */
struct level_page {
    uint32_t number; /* its ids, divided by STACKS_PER_PAGE */
    bool changed;
    struct level_page *next;          /* of all threads' */
    uint64_t levels[STACKS_PER_PAGE]; /* they wrap, since a thread may free more than it took */
    uint64_t collected[STACKS_PER_PAGE];
};

/*
 * One thread's pages. Zeroed is empty. The first threads keep theirs in an array, which is quicker.
 * The rest, of which there may be thousands, have a hash table of just the pages that they need.
 */
struct levels {
    struct level_page *array;
    uint32_t array_count;

    uint32_t mask, count;
    struct level_page **pages;
};

/* For a caller with no counters of its own. Lock-free. */
void levels_add_shared(uint32_t id, int64_t amount);

void levels_add_slowly(struct levels *levels, uint32_t id, int64_t amount);

static ALWAYS_INLINE bool levels_in_array(const struct levels *levels, uint32_t id)
{
    return LIKELY(id / STACKS_PER_PAGE < LOAD(levels->array_count));
}

static ALWAYS_INLINE void level_page_add(struct level_page *page, uint32_t id, int64_t amount)
{
    counter_add(&page->levels[id % STACKS_PER_PAGE], (uint64_t)amount);
    STORE(page->changed, true);
}

/* A signal handler may call this for an id in the array, whatever it has interrupted. */
static ALWAYS_INLINE void levels_add_in_array(struct levels *levels, uint32_t id, int64_t amount)
{
    level_page_add(&levels->array[id / STACKS_PER_PAGE], id, amount);
}

static ALWAYS_INLINE void levels_add(struct levels *levels, uint32_t id, int64_t amount)
{
    if (levels_in_array(levels, id))
        levels_add_in_array(levels, id, amount);
    else
        levels_add_slowly(levels, id, amount);
}

/* Reports what has changed since the last call, once for each thread that changed it. */
void levels_collect(void (*report)(uint32_t id, int64_t change));

/* Makes the next collection report everything. One thread at a time may call these two. */
void levels_forget_collected(void);

#endif
