/* The tracker's set of addresses, beside a flag for each address. */
#include "tracker/mappings/range_set.c" /* NOLINT(bugprone-suspicious-include): not in the command */
#include "unit.h"

enum { ADDRESSES = 200, STEPS = 2000 };

static struct range_set set;

static struct range random_range(uint64_t *seed)
{
    const uintptr_t start = unit_random(seed, ADDRESSES - 20);
    return (struct range){start, start + unit_random(seed, 20)};
}

static void check_answers(const bool *held, struct range range)
{
    const struct range gap = range_set_first_gap(&set, range);
    uintptr_t start = range.start, end;
    size_t overlap = 0;

    for (uintptr_t at = range.start; at < range.end; at++)
        overlap += held[at];
    ck_assert_uint_eq(range_set_overlap(&set, range), overlap);

    while (start < range.end && held[start])
        start++;
    for (end = start; end < range.end && !held[end];)
        end++;
    ck_assert(start < end ? gap.start == start && gap.end == end : gap.start >= gap.end);
}

START_TEST(it_holds_what_was_added_and_not_removed)
{
    bool held[ADDRESSES] = {0};
    uint64_t seed = (uint64_t)_i + 1;

    set.count = 0;
    for (int step = 0; step < STEPS; step++) {
        const struct range range = random_range(&seed);
        const bool adds = unit_random(&seed, 2);

        ck_assert(adds ? range_set_add(&set, range) : range_set_remove(&set, range));
        memset(held + range.start, adds, range.end - range.start);
        check_answers(held, random_range(&seed));
    }
}
END_TEST

START_TEST(a_full_set_refuses_only_what_needs_room)
{
    set.count = 0;
    for (uintptr_t i = 0; i < RANGE_SET_CAPACITY; i++)
        range_set_add(&set, (struct range){10 * i, 10 * i + 5});

    ck_assert(!range_set_add(&set, (struct range){7, 8}));
    ck_assert(!range_set_remove(&set, (struct range){1, 2}));
    ck_assert_uint_eq(range_set_overlap(&set, (struct range){0, 10}), 5);
    ck_assert(range_set_add(&set, (struct range){5, 10}));
    ck_assert(range_set_remove(&set, (struct range){1, 2}));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_holds_what_was_added_and_not_removed, 0, 4);
    tcase_add_test(tests, a_full_set_refuses_only_what_needs_room);
}
