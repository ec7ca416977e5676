#include "tracker/mappings/range_set.h"

#include <string.h>
#include <unistd.h>

struct range range_of_pages(const void *start, size_t size)
{
    const uintptr_t mask = (uintptr_t)getpagesize() - 1;
    return (struct range){(uintptr_t)start & ~mask, ((uintptr_t)start + size + mask) & ~mask};
}

/* The first range that ends at or after the address. */
static size_t first_reaching(const struct range_set *set, uintptr_t address)
{
    size_t low = 0, high = set->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->ranges[middle].end < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` ranges in the place of those from `first` up to `after`. */
static bool replace(struct range_set *set, size_t first, size_t after, const struct range *ranges,
                    size_t count)
{
    if (set->count - (after - first) + count > RANGE_SET_CAPACITY)
        return false;
    if (first + count != after)
        memmove(set->ranges + first + count, set->ranges + after,
                (set->count - after) * sizeof *ranges);
    memcpy(set->ranges + first, ranges, count * sizeof *ranges);
    set->count += first + count - after;
    return true;
}

bool range_set_add(struct range_set *set, struct range range)
{
    size_t first = first_reaching(set, range.start), after = first;

    if (range.start >= range.end)
        return true;
    for (; after < set->count && set->ranges[after].start <= range.end; after++) {
        if (set->ranges[after].start < range.start)
            range.start = set->ranges[after].start;
        if (set->ranges[after].end > range.end)
            range.end = set->ranges[after].end;
    }
    return replace(set, first, after, &range, 1);
}

bool range_set_remove(struct range_set *set, struct range range)
{
    size_t first = first_reaching(set, range.start + 1), after = first, count = 0;
    struct range rests[2];

    while (after < set->count && set->ranges[after].start < range.end)
        after++;
    if (after == first || range.start >= range.end)
        return true;
    if (set->ranges[first].start < range.start)
        rests[count++] = (struct range){set->ranges[first].start, range.start};
    if (set->ranges[after - 1].end > range.end)
        rests[count++] = (struct range){range.end, set->ranges[after - 1].end};
    return replace(set, first, after, rests, count);
}

size_t range_set_overlap(const struct range_set *set, struct range range)
{
    size_t bytes = 0;

    for (const struct range *at = set->ranges + first_reaching(set, range.start);
         at < set->ranges + set->count && at->start < range.end; at++)
        bytes += (at->end < range.end ? at->end : range.end) -
                 (at->start > range.start ? at->start : range.start);
    return bytes;
}

struct range range_set_first_gap(const struct range_set *set, struct range range)
{
    size_t index = first_reaching(set, range.start);

    if (index < set->count && set->ranges[index].start <= range.start)
        range.start = set->ranges[index++].end;
    if (index < set->count && set->ranges[index].start < range.end)
        range.end = set->ranges[index].start;
    return range;
}
