#include "analysis/sites/site.h"
#include "simulation.h"
#include "traces.h"
#include "unit.h"

#include <math.h>

/* Tens of megabytes in entries of any size, made by stacks 1 to `stacks`. */
static void churn(int64_t iteration, int64_t stacks)
{
    for (size_t i = 0; i < (iteration ? 8 : 256); i++)
        cache_put(iteration ? (size_t)random_below(256) : i, 1 + random_below(stacks),
                  random_below(1 << 18));
}

static void leak_behind_a_cache(int64_t iteration)
{
    churn(iteration, 3);
    allocate(0, 16);
}

static void leak_behind_many_stacks(int64_t iteration)
{
    churn(iteration, 1000);
    allocate(0, 16);
}

START_TEST(a_small_leak_behind_a_noisy_cache_is_found)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulate(seed % 2 ? leak_behind_a_cache : leak_behind_many_stacks, seed);
        ck_assert_int_eq(sharpened().verdict, VERDICT_GROWING);
        ck_assert_double_eq_tol(sharpened().slope, 16, 0.01);
    }
}
END_TEST

static void leak_over_many_stacks(int64_t iteration)
{
    churn(iteration, 3);
    allocate(10 + random_below(1000), 16);
}

START_TEST(so_is_one_that_is_spread_over_many_stacks)
{
    simulate(leak_over_many_stacks, 1);
    ck_assert_int_eq(sharpened().verdict, VERDICT_GROWING);
    ck_assert_double_eq_tol(sharpened().slope, 16, 0.01);
}
END_TEST

/* Stack 0 has 64 bytes for each entry, and room for a number of them that the seed decides. */
static void make_room(int64_t entries)
{
    if (64 * entries > run.levels[0])
        allocate(0, run.levels[0] ? run.levels[0] : 64 * (16 + random_below(16)));
}

static void fill_then_churn(int64_t iteration, int64_t slots)
{
    cache_put(iteration % slots, 1, 8192 + random_below(8192));
}

static void table_behind_a_cache(int64_t iteration)
{
    make_room(iteration);
    fill_then_churn(iteration, 500);
}

START_TEST(so_is_a_table_that_doubles_for_ever)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        simulate(table_behind_a_cache, seed);
        ck_assert_msg(sharpened().verdict == VERDICT_GROWING, "seed %d", (int)seed);
        ck_assert_double_eq_tol(sharpened().slope, 64, 3);
    }
}
END_TEST

/* The cache is full so late that its index is not yet overdue to double again. */
static void cache_with_an_index(int64_t iteration)
{
    enum { ENTRIES = 2600 };

    make_room(iteration < ENTRIES ? iteration : ENTRIES);
    fill_then_churn(iteration, ENTRIES);
}

/* Stack 0 takes over, one by one, the entries that other stacks made before the loop. */
static void replace_entries(int64_t iteration, int64_t earlier_stacks)
{
    for (size_t i = 256; iteration == 0 && i < SLOTS; i++)
        cache_put(i, 10 + random_below(earlier_stacks), 64);
    if (iteration % 2)
        cache_put(256 + iteration / 2, 0, 64);
}

static void quiet_replacement(int64_t iteration)
{
    replace_entries(iteration, 1);
    cache_put(0, 10, random_below(1 << 16)); /* so that stack 10 does not fall steadily */
}

static void noisy_replacement(int64_t iteration)
{
    replace_entries(iteration, 1);
    churn(iteration, 3);
}

static void noisy_replacement_of_many(int64_t iteration)
{
    replace_entries(iteration, 1000);
    churn(iteration, 3);
}

static void thousands_of_slow_stacks(int64_t iteration)
{
    for (size_t i = 0; i < (iteration ? 2 : SLOTS); i++)
        cache_put(iteration ? (size_t)random_below(SLOTS) : i, random_below(STACKS),
                  random_below(1 << 12));
}

static void hundreds_of_random_walks(int64_t iteration)
{
    (void)iteration;
    for (int i = 0; i < 4; i++)
        allocate(random_below(400), random_below(2) ? 64 : -64);
}

START_TEST(stacks_raise_no_false_alarm)
{
    void (*const steps[])(int64_t) = {quiet_replacement,         noisy_replacement,
                                      noisy_replacement_of_many, thousands_of_slow_stacks,
                                      hundreds_of_random_walks,  cache_with_an_index};

    for (uint64_t seed = 0; seed < 30; seed++) {
        simulate(steps[_i], seed);
        enum verdict total = verdict_judge(&run.series, &VERDICT_EXACT_BYTES).verdict;
        ck_assert_msg(sharpened().verdict == total, "seed %d", (int)seed);
    }
}
END_TEST

static struct trace trace_stack(void *context, const struct stack *stack)
{
    (void)context;
    struct trace trace = trace_of(run.calls[stack - run.stacks]);
    const size_t size = trace.count * sizeof(const struct frame *);

    trace.frames = memcpy(xmalloc(size), trace.frames, size);
    return trace;
}

static struct site_list find_sites(void)
{
    struct stack_set set = stack_set_of_metric(&run.record, "heap");
    struct judgement total = sharpened();

    ck_assert_int_eq(total.verdict, VERDICT_GROWING);
    struct site_list sites =
        sites_find(&set, total.slope, &VERDICT_EXACT_BYTES, (struct tracer){trace_stack, NULL});
    ck_assert_double_le(fabs(sites.remainder), 0.02 * total.slope);
    free(set.stacks);
    return sites;
}

#define UNDER_READ " find@libx.so x_read@libx.so main@app,a.c:7"

static void two_leaks_and_fixed_costs(int64_t iteration)
{
    static const char *const calls[] = {
        "malloc name@libx.so copy@libx.so" UNDER_READ,
        "malloc table@libx.so" UNDER_READ,
        "malloc type@libx.so copy@libx.so" UNDER_READ,
        "malloc note@app,a.c:3 main@app,a.c:8",
        "malloc setup@libx.so" UNDER_READ,
        "malloc y_init@liby.so main@app,a.c:5",
        "malloc y_poll@liby.so main@app,a.c:9",
    };

    memcpy(run.calls, calls, sizeof calls);
    allocate(0, iteration ? 400 : 0);
    allocate(1, iteration ? 300 : 0);
    allocate(2, iteration ? 300 : 0);
    allocate(3, iteration ? 1 : 0);
    allocate(4, iteration == 1 ? 5000 : 0);
    allocate(5, iteration == 0 ? 900 : 0);
    allocate(6, iteration == 3000 ? 70 : 0);
}

START_TEST(stacks_merge_into_sites_and_fixed_costs_stay_apart)
{
    simulate(two_leaks_and_fixed_costs, 0);
    run.stacks[3].at_exit = ITERATIONS;
    struct site_list sites = find_sites();
    const struct site *library = &sites.items[0], *program = &sites.items[1];

    ck_assert_uint_eq(sites.count, 2);
    ck_assert_double_eq_tol(library->slope, 1000, 0.01);
    ck_assert_uint_eq(library->stack_count, 3);
    ck_assert_double_eq_tol(library->stacks[0].slope, 400, 0.01);
    ck_assert_uint_eq(library->telling_count, 2);
    ck_assert_str_eq(library->telling[0]->function, "copy");
    ck_assert_str_eq(library->telling[1]->function, "find");
    ck_assert_int_eq(library->at_exit, 0);
    ck_assert_double_eq_tol(program->slope, 1, 0.01);
    ck_assert_int_eq(program->blame.caller->line, 3);
    ck_assert_int_eq(program->at_exit, ITERATIONS);

    struct stack_set set = stack_set_of_metric(&run.record, "heap");
    struct one_time_cost *costs;
    size_t count = one_time_costs_find(&set, &sites, (struct tracer){trace_stack, NULL}, &costs);
    ck_assert_uint_eq(count, 2);
    ck_assert_int_eq(costs[0].retained, 5000);
    ck_assert_str_eq(costs[0].entry, "x_read");
    ck_assert_str_eq(costs[1].library, "liby.so");
    ck_assert_int_eq(costs[1].before, 900);
    ck_assert_int_eq(costs[1].retained, 70);
    free(costs);
    free(set.stacks);
    sites_free(&sites);
}
END_TEST

static void pool_grown_by_any_call(int64_t iteration)
{
    static const char *const calls[] = {"malloc send@libx.so main", "malloc receive@libx.so main",
                                        "malloc wait@libx.so main", "malloc test@libx.so main"};

    memcpy(run.calls, calls, sizeof calls);
    if (iteration % 150 == 0)
        allocate(random_below(COUNT_OF(calls)), 50000);
}

START_TEST(sites_add_up_when_a_pool_grows_in_steps)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulate(pool_grown_by_any_call, seed);
        struct site_list sites = find_sites();
        ck_assert_uint_ge(sites.count, 2);
        sites_free(&sites);
    }
}
END_TEST

static void buffer_reallocated_by_either_call(int64_t iteration)
{
    run.calls[0] = "realloc add_row@libx.so main";
    run.calls[1] = "realloc add_column@libx.so main";
    cache_put(0, random_below(2), 100 * iteration);
}

START_TEST(a_buffer_that_changes_hands_has_a_site)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulate(buffer_reallocated_by_either_call, seed);
        struct site_list sites = find_sites();
        ck_assert_uint_eq(sites.count, 1);
        sites_free(&sites);
    }
}
END_TEST

static void leak_beside_a_replacement(int64_t iteration)
{
    run.calls[0] = "malloc replace main";
    run.calls[1] = "malloc leak main";
    run.calls[10] = "malloc fill main";
    replace_entries(iteration, 1);
    allocate(1, 8);
}

START_TEST(a_stack_that_takes_over_a_cache_is_no_site)
{
    simulate(leak_beside_a_replacement, 0);
    struct site_list sites = find_sites();

    ck_assert_uint_eq(sites.count, 1);
    ck_assert_str_eq(sites.items[0].blame.caller->function, "leak");
    sites_free(&sites);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_small_leak_behind_a_noisy_cache_is_found);
    tcase_add_test(tests, so_is_one_that_is_spread_over_many_stacks);
    tcase_add_test(tests, so_is_a_table_that_doubles_for_ever);
    tcase_add_loop_test(tests, stacks_raise_no_false_alarm, 0, 6);
    tcase_add_test(tests, stacks_merge_into_sites_and_fixed_costs_stay_apart);
    tcase_add_test(tests, sites_add_up_when_a_pool_grows_in_steps);
    tcase_add_test(tests, a_buffer_that_changes_hands_has_a_site);
    tcase_add_test(tests, a_stack_that_takes_over_a_cache_is_no_site);
}
