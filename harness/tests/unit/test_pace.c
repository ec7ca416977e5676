#include "analysis/series/pace.h"
#include "unit.h"

#include <math.h>

enum { COUNT = 512 };

/* Iteration i costs base + i * rise, and one in `stall_period` at random a hundred times that. */
static struct sketch total_of(int64_t base, int64_t rise, uint64_t stall_period, uint64_t seed)
{
    struct sketch series = {0};
    int64_t total = 0;

    for (int64_t i = 1; i <= COUNT; i++) {
        bool stalls = stall_period && unit_random(&seed, stall_period) == 0;
        total += (base + i * rise) * (stalls ? 100 : 1);
        sketch_add(&series, i, total);
    }
    return series;
}

START_TEST(a_steady_loop_is_forecast_exactly)
{
    struct sketch clock = total_of(1000000, 0, 0, 0);
    struct pace pace = pace_of_time(&clock);

    ck_assert_double_eq_tol(pace_total_at(&pace, 16384), 16.384, 1e-6);
    ck_assert_double_eq_tol(pace_reach(&pace, 10), 10000, 1e-3);
}
END_TEST

START_TEST(a_quadratic_loop_is_not_underestimated)
{
    struct sketch series = total_of(100000, 1000, 0, 0);
    struct pace time = pace_of_time(&series), level = pace_of_level(&series, true);
    double truth = 16384 * 1e5 + 1000 * 16384.0 * 16385 / 2;

    ck_assert_double_eq_tol(pace_total_at(&time, 16384) * 1e9 / truth, 1, 0.02);
    ck_assert_double_eq_tol(pace_total_at(&level, 16384) / truth, 1, 0.02);
    ck_assert_double_eq_tol(pace_reach(&level, pace_total_at(&level, 9000)), 9000, 1e-3);
}
END_TEST

START_TEST(one_large_step_is_not_a_rate)
{
    struct sketch series = {0};

    for (int64_t i = 1; i <= 16; i++)
        sketch_add(&series, i, i >= 15 ? INT64_C(2) << 30 : 0);
    struct pace pace = pace_of_level(&series, false);
    ck_assert(isinf(pace_reach(&pace, 1 << 30)));
}
END_TEST

START_TEST(slowing_down_is_told_from_stalls)
{
    struct sketch steady = total_of(1000000, 0, 10, (uint64_t)_i);
    struct sketch slowing = total_of(100000, 2000, 10, (uint64_t)_i);
    double early, late;

    ck_assert(!pace_slows_down(&steady, &early, &late));
    ck_assert(pace_slows_down(&slowing, &early, &late));
    ck_assert_double_eq_tol(late, 0.00095, 0.0001);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_steady_loop_is_forecast_exactly);
    tcase_add_test(tests, a_quadratic_loop_is_not_underestimated);
    tcase_add_test(tests, one_large_step_is_not_a_rate);
    tcase_add_loop_test(tests, slowing_down_is_told_from_stalls, 0, 20);
}
