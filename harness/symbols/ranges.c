#include "symbols/ranges.h"

#include "support/memory.h"

#include <stdlib.h>

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const void *item)
{
    if (start < end)
        *ARRAY_PUSH(ranges->items, ranges->count) = (struct range){start, end, item};
}

static int by_start_then_end(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

void ranges_sort(struct ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start_then_end);
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address, size_t *count)
{
    const struct range *items = ranges->items;
    size_t after = 0;

    for (size_t high = ranges->count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (items[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }

    size_t first = after;
    while (first > 0 && items[first - 1].start == items[after - 1].start &&
           items[first - 1].end > address)
        first--;
    if (count)
        *count = after - first;
    return first < after ? &items[first] : NULL;
}
