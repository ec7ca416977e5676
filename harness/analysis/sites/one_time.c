#include "analysis/sites/site.h"

#include "support/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

struct tally {
    struct one_time_cost *costs;
    size_t count;
    struct map entries; /* bytes retained, by library and entry */
};

static size_t library_index(struct tally *tally, const char *library)
{
    for (size_t i = 0; i < tally->count; i++)
        if (strcmp(tally->costs[i].library, library) == 0)
            return i;
    ARRAY_PUSH(tally->costs, tally->count)->library = library;
    return tally->count - 1;
}

static void count_stack(struct tally *tally, const struct stack *stack, const struct blame *blame)
{
    const size_t library = library_index(tally, blame->library);
    struct one_time_cost *cost = &tally->costs[library];
    const int64_t retained = stack->last - stack->before;

    cost->before += stack->before;
    cost->retained += retained;
    if (retained <= 0 || blame->chain_length == 0)
        return;

    const char *entry = blame->chain[blame->chain_length - 1].entry->function;
    const uint64_t key = map_mix_text(library, entry);
    int64_t *sum = map_get(&tally->entries, key);
    if (!sum) {
        sum = xcalloc(1, sizeof *sum);
        map_put(&tally->entries, key, sum);
    }
    *sum += retained;
    if (*sum > cost->entry_retained) {
        cost->entry = entry;
        cost->entry_retained = *sum;
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct one_time_cost *a = left, *b = right;

    if (a->retained != b->retained)
        return a->retained > b->retained ? -1 : 1;
    if (a->before != b->before)
        return a->before > b->before ? -1 : 1;
    return strcmp(a->library, b->library);
}

size_t one_time_costs_find(const struct stack_set *set, const struct site_list *sites,
                           struct tracer tracer, struct one_time_cost **costs)
{
    const struct stack *all = set->record->stacks;
    bool *grows = xcalloc(set->record->stack_count, sizeof *grows);
    struct tally tally = {0};

    for (size_t i = 0; i < sites->count; i++)
        for (size_t j = 0; j < sites->items[i].stack_count; j++)
            grows[sites->items[i].stacks[j].stack - all] = true;

    for (size_t i = 0; i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        if (grows[stack - all] || (stack->before == 0 && stack->last == 0))
            continue;
        const struct trace trace = tracer.trace(tracer.context, stack);
        const struct blame blame = blame_trace(&trace);
        if (blame.library)
            count_stack(&tally, stack, &blame);
        free(trace.frames);
    }
    free(grows);
    map_free(&tally.entries, free);

    if (tally.count > 0)
        qsort(tally.costs, tally.count, sizeof *tally.costs, largest_first);
    *costs = tally.costs;
    return tally.count;
}
