#include "unit.h"
#include "versions/scan/halving.h"

#include <math.h>

enum { MOST = 300, ROUNDS = 3000 };

struct outcome {
    struct halving halving;
    int tries;
};

static struct outcome bisect(const enum side *truth, size_t count)
{
    enum side known[MOST] = {SIDE_UNTRIED};
    struct outcome outcome = {halving_next(known, count), 0};

    while (outcome.halving.move == HALVING_TRY_END || outcome.halving.move == HALVING_TRY_MIDDLE) {
        size_t next = outcome.halving.next;
        if (next >= count || known[next] != SIDE_UNTRIED)
            ck_abort_msg("version %zu of %zu is tried twice, or does not exist", next, count);
        known[next] = truth[next];
        outcome = (struct outcome){halving_next(known, count), outcome.tries + 1};
    }
    return outcome;
}

/* Returns the first version of the second side. */
static size_t plant_change(enum side *truth, size_t count, uint64_t *seed)
{
    size_t change = 1 + unit_random(seed, count - 1);
    bool fixed = unit_random(seed, 2);

    for (size_t i = 0; i < count; i++)
        truth[i] = (i >= change) != fixed ? SIDE_BAD : SIDE_GOOD;
    return change;
}

START_TEST(finds_a_change_in_log2_tries)
{
    uint64_t seed = 1;
    enum side truth[MOST];

    for (int round = 0; round < ROUNDS; round++) {
        size_t count = 2 + unit_random(&seed, MOST - 1), change = plant_change(truth, count, &seed);
        struct outcome outcome = bisect(truth, count);

        ck_assert_int_eq(outcome.halving.move, HALVING_FOUND);
        ck_assert_uint_eq(outcome.halving.before, change - 1);
        ck_assert_uint_eq(outcome.halving.after, change);
        ck_assert_int_le(outcome.tries, 2 + (int)ceil(log2((double)count - 1)));
    }
}
END_TEST

START_TEST(undecided_versions_widen_the_answer_by_no_more_than_themselves)
{
    uint64_t seed = 2;
    enum side truth[MOST];

    for (int round = 0; round < ROUNDS; round++) {
        size_t count = 3 + unit_random(&seed, 60), change = plant_change(truth, count, &seed);
        uint64_t share = unit_random(&seed, 90);
        size_t before = change - 1, after = change;

        for (size_t i = 1; i + 1 < count; i++)
            if (unit_random(&seed, 100) < share)
                truth[i] = SIDE_UNDECIDED;
        while (truth[before] == SIDE_UNDECIDED)
            before--;
        while (truth[after] == SIDE_UNDECIDED)
            after++;

        struct halving found = bisect(truth, count).halving;
        ck_assert_int_eq(found.move, HALVING_FOUND);
        ck_assert_uint_eq(found.before, before);
        ck_assert_uint_eq(found.after, after);
    }
}
END_TEST

START_TEST(a_change_next_to_an_unbuildable_end_is_found)
{
    uint64_t seed = 3;
    enum side truth[MOST] = {SIDE_UNTRIED};

    for (int round = 0; round < ROUNDS; round++) {
        size_t count = 20 + unit_random(&seed, MOST - 19),
               change = plant_change(truth, count, &seed);
        size_t broken = unit_random(&seed, count / 2);
        bool at_start = unit_random(&seed, 2);

        for (size_t i = 0; i < broken; i++)
            truth[at_start ? i : count - 1 - i] = SIDE_UNDECIDED;

        struct halving found = bisect(truth, count).halving;
        bool visible = side_is_decided(truth[change - 1]) && side_is_decided(truth[change]);
        ck_assert_int_eq(found.move, visible ? HALVING_FOUND : HALVING_ENDS_AGREE);
        ck_assert(!visible || found.after == change);
    }
}
END_TEST

START_TEST(a_build_that_never_works_is_given_up_on)
{
    enum side truth[MOST];

    for (size_t i = 0; i < MOST; i++)
        truth[i] = SIDE_UNDECIDED;

    struct outcome outcome = bisect(truth, MOST);
    ck_assert_int_eq(outcome.halving.move, HALVING_NO_ENDS);
    ck_assert_int_le(outcome.tries, 30);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_a_change_in_log2_tries);
    tcase_add_test(tests, undecided_versions_widen_the_answer_by_no_more_than_themselves);
    tcase_add_test(tests, a_change_next_to_an_unbuildable_end_is_found);
    tcase_add_test(tests, a_build_that_never_works_is_given_up_on);
}
