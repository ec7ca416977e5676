#include "analysis/series/teardown.h"
#include "unit.h"

enum { RATE = 1000 };

/* Goes on from the series' end, in a straight line to `level`, with noise on top. */
static void extend(struct sketch *series, int64_t length, int64_t level, uint64_t noise,
                   uint64_t *seed)
{
    const struct sample from = series->last;

    for (int64_t i = 1; i <= length; i++)
        sketch_add(series, from.iteration + i,
                   from.value + (level - from.value) * i / length +
                       (noise && i < length ? (int64_t)unit_random(seed, noise) : 0));
}

START_TEST(finds_the_top_whatever_the_fall_and_the_pause)
{
    uint64_t seed = (uint64_t)_i;
    const int64_t length = 100 + (int64_t)unit_random(&seed, 400);
    struct sketch series = {0};

    extend(&series, length, RATE * length, RATE, &seed);
    extend(&series, 1 + (int64_t)unit_random(&seed, (uint64_t)length / 2), 0, 0, &seed);
    extend(&series, (int64_t)unit_random(&seed, (uint64_t)length / 2), 0, 0, &seed);
    ck_assert_int_eq(teardown_start(&series, 0.5), length);

    teardown_cut(&series, length);
    ck_assert_int_eq(series.last.value, RATE * length);
    ck_assert_int_eq(series.count, length);
}
END_TEST

START_TEST(a_peak_at_start_up_is_no_tear_down)
{
    uint64_t seed = (uint64_t)_i;
    const int64_t start_up = 10 + (int64_t)unit_random(&seed, 150);
    struct sketch series = {0};

    extend(&series, start_up, 1 << 30, 0, &seed);
    extend(&series, 1, 0, 0, &seed);
    extend(&series, 400, 0, _i % 2 ? RATE : 0, &seed);
    ck_assert_int_gt(teardown_start(&series, 0.5), start_up + 200);
}
END_TEST

START_TEST(a_series_that_only_rises_or_only_falls_is_whole)
{
    struct sketch rising = {0}, falling = {0}, empty = {0};

    extend(&rising, 5000, 5000, 0, NULL);
    extend(&falling, 5000, -5000, 0, NULL);
    ck_assert_int_eq(teardown_start(&rising, 0.5), 5000);
    ck_assert_int_eq(teardown_start(&falling, 0.5), 5000);
    ck_assert_int_eq(teardown_start(&empty, 0.5), 0);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_top_whatever_the_fall_and_the_pause, 0, 30);
    tcase_add_loop_test(tests, a_peak_at_start_up_is_no_tear_down, 0, 20);
    tcase_add_test(tests, a_series_that_only_rises_or_only_falls_is_whole);
}
