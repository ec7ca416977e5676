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

/* A hash table of the pages that one thread has needed. Zeroed is empty. */
struct levels {
    struct level_page **pages;
    uint32_t mask, count;
};

/* For a caller with no counters of its own. Lock-free. */
void levels_add_shared(uint32_t id, int64_t amount);

void levels_add_slowly(struct levels *levels, uint32_t id, int64_t amount);

/* The id's page if it is where the table looks first, else NULL. */
static ALWAYS_INLINE struct level_page *levels_find_page(const struct levels *levels, uint32_t id)
{
    const uint32_t number = id / STACKS_PER_PAGE, mask = LOAD(levels->mask);
    struct level_page *page = LIKELY(mask) ? levels->pages[number & mask] : NULL;

    return LIKELY(page && page->number == number) ? page : NULL;
}

static ALWAYS_INLINE void level_page_add(struct level_page *page, uint32_t id, int64_t amount)
{
    counter_add(&page->levels[id % STACKS_PER_PAGE], (uint64_t)amount);
    STORE(page->changed, true);
}

static ALWAYS_INLINE void levels_add(struct levels *levels, uint32_t id, int64_t amount)
{
    struct level_page *page = levels_find_page(levels, id);

    if (LIKELY(page))
        level_page_add(page, id, amount);
    else
        levels_add_slowly(levels, id, amount);
}

/* Reports what has changed since the last call, once for each thread that changed it. */
void levels_collect(void (*report)(uint32_t id, int64_t change));

/* Makes the next collection report everything. One thread at a time may call these two. */
void levels_forget_collected(void);

#endif
