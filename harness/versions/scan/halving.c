#include "versions/scan/halving.h"

#include <stdint.h>

enum { NEAR_END = 8 };

/* Of the version at that distance from an end. */
static size_t index_from(size_t count, bool from_last, size_t distance)
{
    return from_last ? count - 1 - distance : distance;
}

/*
 * The first version inwards that is decided or worth trying, or SIZE_MAX. Further in, only powers
 * of two are tried, so that a build command that never works does not get every commit built.
 */
static size_t find_end(const enum side *sides, size_t count, bool from_last)
{
    for (size_t distance = 0; distance < count; distance++) {
        size_t index = index_from(count, from_last, distance);
        bool worth_trying = distance < NEAR_END || (distance & (distance - 1)) == 0;

        if (side_is_decided(sides[index]) || (sides[index] == SIDE_UNTRIED && worth_trying))
            return index;
    }
    return SIZE_MAX;
}

/* The middle of the longest untried run, which steps over a stretch of unbuildable versions. */
static size_t find_middle(const enum side *sides, size_t before, size_t after)
{
    size_t middle = SIZE_MAX, longest = 0, run = 0;

    for (size_t i = before + 1; i < after; i++) {
        run = sides[i] == SIDE_UNTRIED ? run + 1 : 0;
        if (run > longest) {
            longest = run;
            middle = i - run / 2;
        }
    }
    return middle;
}

/* A version that was stepped over at an end may be where the change is. */
static size_t find_beyond(const enum side *sides, size_t count, size_t first, size_t last)
{
    size_t low = first, high = last;

    while (low > 0 && sides[low - 1] == SIDE_UNTRIED)
        low--;
    while (high + 1 < count && sides[high + 1] == SIDE_UNTRIED)
        high++;
    if (low < first)
        return low + (first - low) / 2;
    return high > last ? high - (high - last) / 2 : SIZE_MAX;
}

struct halving halving_next(const enum side *sides, size_t count)
{
    size_t first = find_end(sides, count, false), last = find_end(sides, count, true);

    if (first != SIZE_MAX && sides[first] == SIDE_UNTRIED)
        return (struct halving){HALVING_TRY_END, .next = first};
    if (last != SIZE_MAX && sides[last] == SIDE_UNTRIED)
        return (struct halving){HALVING_TRY_END, .next = last};
    if (first == SIZE_MAX)
        return (struct halving){.move = HALVING_NO_ENDS};
    if (sides[first] == sides[last]) {
        size_t next = find_beyond(sides, count, first, last);
        if (next != SIZE_MAX)
            return (struct halving){HALVING_TRY_END, .next = next};
        return (struct halving){first == last ? HALVING_NO_ENDS : HALVING_ENDS_AGREE, 0, first,
                                last};
    }

    size_t before = first, after = first;
    while (!side_is_decided(sides[after]) || sides[after] == sides[first])
        if (sides[after++] == sides[first])
            before = after - 1;

    size_t next = find_middle(sides, before, after);
    return (struct halving){next == SIZE_MAX ? HALVING_FOUND : HALVING_TRY_MIDDLE, next, before,
                            after};
}
