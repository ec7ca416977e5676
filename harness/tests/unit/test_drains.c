#include "simulation.h"

/* Items of any size, made by up to 8 stacks. The loop finishes one in each iteration. */
static void work_through(int64_t iteration)
{
    const int64_t stacks = 1 + random_below(8);

    for (size_t i = 0; iteration == 0 && i < ITERATIONS; i++)
        cache_put(i, 10 + random_below(stacks), random_below(2000));
    if (iteration > 0)
        cache_put(iteration - 1, 0, 0);
}

static void leak_behind_a_work_list(int64_t iteration)
{
    work_through(iteration);
    allocate(0, 16);
}

static void pool_behind_a_work_list(int64_t iteration)
{
    work_through(iteration);
    allocate(0, iteration % 512 == 1 ? 16 * 512 : 0);
}

static void spread_leak_behind_a_work_list(int64_t iteration)
{
    work_through(iteration);
    allocate(100 + random_below(1000), 16);
}

START_TEST(a_work_list_hides_no_growth)
{
    void (*const steps[])(int64_t) = {leak_behind_a_work_list, pool_behind_a_work_list,
                                      spread_leak_behind_a_work_list};

    for (uint64_t seed = 0; seed < 10; seed++) {
        simulate(steps[_i], seed);
        ck_assert_msg(sharpened().verdict == VERDICT_GROWING, "seed %d", (int)seed);
        ck_assert_double_eq_tol(sharpened().slope, 16, 0.2);
    }
}
END_TEST

START_TEST(a_work_list_is_no_noise)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        simulate(work_through, seed);
        ck_assert(verdict_passes(sharpened().verdict));
    }
}
END_TEST

static void leak_behind_an_endless_list(int64_t iteration)
{
    allocate(10, iteration ? -1000 : 2000 * ITERATIONS);
    allocate(0, 16);
}

static void spread_leak_behind_an_endless_list(int64_t iteration)
{
    allocate(10, iteration ? -1000 : 2000 * ITERATIONS);
    allocate(100 + random_below(1000), 16);
}

START_TEST(a_floor_is_above_the_growth_that_passed)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        simulate(seed % 2 ? leak_behind_an_endless_list : spread_leak_behind_an_endless_list, seed);
        ck_assert(verdict_passes(sharpened().verdict));
        ck_assert_double_ge(sharpened().floor, 16);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_work_list_hides_no_growth, 0, 3);
    tcase_add_test(tests, a_work_list_is_no_noise);
    tcase_add_test(tests, a_floor_is_above_the_growth_that_passed);
}
