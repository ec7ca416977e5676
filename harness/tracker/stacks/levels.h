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
    struct level_page *next; /* of all threads' */
    int64_t levels[STACKS_PER_PAGE];
    int64_t collected[STACKS_PER_PAGE];
};

/* A hash table of the pages that one thread has needed. Zeroed is empty. */
struct levels {
    struct level_page **pages;
    uint32_t mask, count;
};

/* For a caller with no counters of its own. Lock-free. */
void levels_add_shared(uint32_t id, int64_t amount);

void levels_add_slowly(struct levels *levels, uint32_t id, int64_t amount);

static ALWAYS_INLINE void level_page_add(struct level_page *page, uint32_t id, int64_t amount)
{
    int64_t *level = &page->levels[id % STACKS_PER_PAGE];

    STORE(*level, *level + amount);
    STORE(page->changed, true);
}

static ALWAYS_INLINE void levels_add(struct levels *levels, uint32_t id, int64_t amount)
{
    const uint32_t number = id / STACKS_PER_PAGE;
    struct level_page *page = LIKELY(levels->pages) ? levels->pages[number & levels->mask] : NULL;

    if (LIKELY(page && page->number == number))
        level_page_add(page, id, amount);
    else
        levels_add_slowly(levels, id, amount);
}

/* Reports what has changed since the last call, once for each thread that changed it. */
void levels_collect(void (*report)(uint32_t id, int64_t change));

/* Makes the next collection report everything. One thread at a time may call these two. */
void levels_forget_collected(void);

#endif
