#include "analysis/series/surge.h"
#include "unit.h"

#include <stdlib.h>

enum { MEGABYTE = 1000000 };

/* Each iteration adds `rate`, and every `period`th adds `step` too. */
static void extend(struct sketch *series, int64_t length, int64_t rate, int64_t period,
                   int64_t step)
{
    for (int64_t i = 1; i <= length; i++)
        sketch_add(series, series->last.iteration + 1,
                   series->last.value + rate + (i % period ? 0 : step));
}

static int64_t judge(const struct sketch *series, int64_t cap, struct judgement *judgement)
{
    *judgement = verdict_judge(series, &VERDICT_EXACT_BYTES);
    return surge_judge(series, cap, judgement);
}

START_TEST(finds_its_start_and_slope_after_any_small_leak)
{
    uint64_t seed = (uint64_t)_i;
    const int64_t calm = 2000 + (int64_t)unit_random(&seed, 20000);
    const int64_t rate = MEGABYTE + (int64_t)unit_random(&seed, 10 * (uint64_t)MEGABYTE);
    struct sketch series = {0};
    struct judgement judgement;

    extend(&series, calm, (int64_t)unit_random(&seed, 100), 1, 0);
    extend(&series, calm / 50 + (int64_t)unit_random(&seed, 100), rate, 1, 0);

    const int64_t onset = judge(&series, _i % 2 ? series.last.value / 2 : 0, &judgement);
    ck_assert_int_le(llabs(onset - calm), INT64_C(2) << series.shift);
    ck_assert_int_eq(judgement.verdict, VERDICT_GROWING);
    ck_assert_double_eq_tol(judgement.slope, (double)rate, 1);
}
END_TEST

START_TEST(a_runaway_is_growth_whenever_it_starts_and_whatever_came_before)
{
    uint64_t seed = (uint64_t)_i;
    const int64_t cap = INT64_C(1) << 30, cache = (int64_t)unit_random(&seed, 9) * MEGABYTE;
    const int64_t rate = (MEGABYTE / 8) << unit_random(&seed, 12);
    struct sketch series = {0};
    struct judgement judgement;

    extend(&series, 100, cache, 1, 0);
    extend(&series, (int64_t)unit_random(&seed, 30000), _i % 2 ? 100 : 0, 1, 0);

    const int64_t calm = series.last.iteration;
    while (series.last.value - series.first.value - rate <= cap)
        extend(&series, 1, rate, 1, 0);
    judge(&series, cap, &judgement);
    ck_assert_int_eq(judgement.verdict, VERDICT_GROWING);
    if (series.last.iteration - calm > INT64_C(3) << series.shift)
        ck_assert_double_ge(judgement.slope, (double)rate / 8);
}
END_TEST

START_TEST(one_in_steps_has_their_mean_slope)
{
    struct sketch series = {0};
    struct judgement judgement;

    extend(&series, 900, 0, 1, 0);
    extend(&series, 100, 0, 10, 100 * (int64_t)MEGABYTE);
    ck_assert_int_ge(judge(&series, 0, &judgement), 900);
    ck_assert_double_eq_tol(judgement.slope, 10.0 * MEGABYTE, 1.5 * MEGABYTE);
}
END_TEST

START_TEST(steady_growth_a_buffer_and_a_sawtooth_are_none)
{
    struct sketch steady = {0}, buffer = {0}, sawtooth = {0}, empty = {0};
    struct judgement judgement;

    extend(&steady, 1000, MEGABYTE, 1, 0);
    ck_assert_int_eq(judge(&steady, 900 * (int64_t)MEGABYTE, &judgement), 0);
    extend(&buffer, 1000, 0, 1000, INT64_C(2) << 30);
    ck_assert_int_eq(judge(&buffer, 0, &judgement), 0);
    extend(&sawtooth, 700, 0, 1, 0);
    extend(&sawtooth, 299, MEGABYTE, 100, -100 * (int64_t)MEGABYTE);
    ck_assert_int_eq(judge(&sawtooth, 0, &judgement), 0);
    ck_assert_int_eq(judge(&empty, 1, &judgement), 0);
}
END_TEST

START_TEST(cut_stacks_keep_their_levels)
{
    struct stack stack = {.changes = (struct stack_change[]){{0, 1}, {1, 2}, {3, 50}, {4, 90}},
                          .change_count = 4};
    struct stack_record record = {.stacks = &stack,
                                  .stack_count = 1,
                                  .checkpoints = (int64_t[]){1, 10, 20, 30, 40},
                                  .checkpoint_count = 5};

    surge_cut_stacks(&record, 25);
    ck_assert_uint_eq(record.checkpoint_count, 3);
    ck_assert_mem_eq(record.checkpoints, ((int64_t[]){1, 6, 16}), 3 * sizeof(int64_t));
    ck_assert_uint_eq(stack.change_count, 3);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(stack.changes[i].checkpoint, i);
        ck_assert_int_eq(stack.changes[i].level, ((int64_t[]){2, 50, 90})[i]);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_its_start_and_slope_after_any_small_leak, 0, 40);
    tcase_add_loop_test(tests, a_runaway_is_growth_whenever_it_starts_and_whatever_came_before, 0,
                        200);
    tcase_add_test(tests, one_in_steps_has_their_mean_slope);
    tcase_add_test(tests, steady_growth_a_buffer_and_a_sawtooth_are_none);
    tcase_add_test(tests, cut_stacks_keep_their_levels);
}
