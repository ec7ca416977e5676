#include "tracker/stacks/levels.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/stack_table.h"

enum { FIRST_SLOTS = 16, MAX_ARRAYS = 64, PAGES_IN_ARRAY = 4096 };

/* These are always there, so that the levels add up even when memory has run out. */
static struct level_page catch_alls[] = {{.number = 0, .next = &catch_alls[1]}, {.number = 1}};
_Static_assert(MAX_STACK_METRICS == 2 * STACKS_PER_PAGE, "the catch-alls fill their pages");

static struct level_page *all_pages = catch_alls;

static struct level_page *enlist(struct level_page *page, uint32_t number)
{
    page->number = number;
    while (!__atomic_compare_exchange_n(&all_pages, &page->next, page, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return page;
}

static struct level_page *new_page(uint32_t number)
{
    struct level_page *page = own_memory_allocate(sizeof *page);
    return page ? enlist(page, number) : NULL;
}

void levels_add_shared(uint32_t id, int64_t amount)
{
    static struct level_page *shared[MAX_STACKS / STACKS_PER_PAGE];
    struct level_page **slot = &shared[id / STACKS_PER_PAGE], *page = LOAD(*slot);

    /* Threads that race here each use their own page once. All of them are collected. */
    if (!page && (page = new_page(id / STACKS_PER_PAGE)))
        STORE(*slot, page);
    if (!page) {
        id = stack_table_overflow(stack_table_get(id).metric);
        page = &catch_alls[id / STACKS_PER_PAGE];
    }
    __atomic_add_fetch(&page->levels[id % STACKS_PER_PAGE], (uint64_t)amount, __ATOMIC_RELAXED);
    STORE(page->changed, true);
}

static struct level_page **slot_of(const struct levels *levels, uint32_t number)
{
    uint32_t index = number & levels->mask;

    while (levels->pages[index] && levels->pages[index]->number != number)
        index = (index + 1) & levels->mask;
    return &levels->pages[index];
}

static bool grow(struct levels *levels)
{
    const uint32_t slots = levels->pages ? 2 * (levels->mask + 1) : FIRST_SLOTS;
    const struct levels grown = {.mask = slots - 1,
                                 .pages = own_memory_allocate(slots * sizeof(void *))};

    if (!grown.pages)
        return false;
    for (uint32_t i = 0; levels->pages && i <= levels->mask; i++)
        if (levels->pages[i])
            *slot_of(&grown, levels->pages[i]->number) = levels->pages[i];
    levels->pages = grown.pages;
    levels->mask = grown.mask;
    return true;
}

static bool extend_array(struct levels *levels, uint32_t number)
{
    static unsigned arrays;

    if (!levels->array && LOAD(arrays) < MAX_ARRAYS) {
        __atomic_add_fetch(&arrays, 1, __ATOMIC_RELAXED);
        levels->array = own_memory_map(PAGES_IN_ARRAY * sizeof *levels->array);
    }
    if (!levels->array || number >= PAGES_IN_ARRAY)
        return false;
    for (uint32_t next = levels->array_count; next <= number; next++) {
        enlist(&levels->array[next], next);
        STORE(levels->array_count, next + 1);
    }
    return true;
}

static struct level_page *find_or_add_page(struct levels *levels, uint32_t number)
{
    if (extend_array(levels, number))
        return &levels->array[number];
    if (2 * levels->count >= levels->mask && !grow(levels))
        return NULL;

    struct level_page **slot = slot_of(levels, number);
    if (!*slot && (*slot = new_page(number)))
        levels->count++;
    return *slot;
}

void levels_add_slowly(struct levels *levels, uint32_t id, int64_t amount)
{
    struct level_page *page = find_or_add_page(levels, id / STACKS_PER_PAGE);

    if (page)
        level_page_add(page, id, amount);
    else
        levels_add_shared(id, amount);
}

void levels_collect(void (*report)(uint32_t id, int64_t change))
{
    for (struct level_page *page = LOAD(all_pages); page; page = page->next) {
        /* Cleared first: a change that this pass misses sets it again. */
        if (!LOAD(page->changed) || !__atomic_exchange_n(&page->changed, false, __ATOMIC_ACQ_REL))
            continue;
        for (uint32_t i = 0; i < STACKS_PER_PAGE; i++) {
            const uint64_t level = LOAD(page->levels[i]);
            if (level != page->collected[i]) {
                report(page->number * STACKS_PER_PAGE + i, (int64_t)(level - page->collected[i]));
                page->collected[i] = level;
            }
        }
    }
}

void levels_forget_collected(void)
{
    for (struct level_page *page = LOAD(all_pages); page; page = page->next) {
        memset(page->collected, 0, sizeof page->collected);
        STORE(page->changed, true);
    }
}
