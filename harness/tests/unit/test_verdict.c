#include "analysis/series/verdict.h"
#include "support/memory.h"
#include "unit.h"

#include <math.h>

#define MEGABYTE INT64_C(1048576)

/* Any of the series below; a field that is 0 adds nothing. */
struct model {
    int64_t leak;                /* per iteration */
    int64_t stair, width, phase; /* a pool that grows by `stair` every `width` iterations */
    int64_t entry, entries;      /* a cache that takes one entry per iteration */
    int64_t garbage, collected;  /* per iteration, freed every `collected` iterations */
    int64_t table, factor;       /* bytes per slot, and how the slots multiply when all are used */
    int64_t noise;               /* uniform, upwards */
    struct {
        int64_t at, size;
    } steps[4];
};

static const struct verdict_options BYTES = {.quantum = 1, .max_floor = 16};
static const struct verdict_options PAGES = {.quantum = 4096, .max_floor = 256};
static const struct verdict_options HANDLES = {.quantum = 1, .max_floor = 0.05};

/* Around every length at which the sketch or the rule changes its ways. */
static const int64_t LENGTHS[] = {16,  17,  20,  31,   32,   33,   50,    63,     64,        65,
                                  100, 255, 256, 1000, 1024, 1025, 16384, 131073, 1000000000};

static struct sketch sketch;
static uint64_t seed = 1;

static int64_t random_below(int64_t limit)
{
    return (int64_t)unit_random(&seed, (uint64_t)limit);
}

static int64_t value_at(const struct model *model, int64_t i)
{
    int64_t value = 5 * MEGABYTE + model->leak * i;

    value += model->entry * (i < model->entries ? i : model->entries);
    if (model->stair)
        value += model->stair * ((i + model->phase) / model->width);
    if (model->garbage)
        value += model->garbage * (i % model->collected);
    if (model->table) {
        int64_t slots = 1;
        while (slots < i)
            slots *= model->factor;
        value += model->table * slots;
    }
    if (model->noise)
        value += random_below(model->noise);
    for (size_t k = 0; k < COUNT_OF(model->steps); k++)
        value += i >= model->steps[k].at ? model->steps[k].size : 0;
    return value;
}

/* As the tracker surveys the kernel's metrics: at ever wider, jittered intervals. */
static struct judgement judge_sparse(struct model model, int64_t n, struct verdict_options options)
{
    sketch_start(&sketch, value_at(&model, 0));
    for (int64_t i = 1; i < n;) {
        sketch_add(&sketch, i, value_at(&model, i));
        int64_t stride = i / 32 < n / 128 ? i / 32 : n / 128;
        i += stride < 2 ? 1 : stride / 2 + random_below(stride + 1);
    }
    sketch_add(&sketch, n, value_at(&model, n));
    return verdict_judge(&sketch, &options);
}

static struct judgement judge_with(struct model model, int64_t n, struct verdict_options options)
{
    if (n > 1000000)
        return judge_sparse(model, n, options);
    sketch_start(&sketch, value_at(&model, 0));
    for (int64_t i = 1; i <= n; i++)
        sketch_add(&sketch, i, value_at(&model, i));
    return verdict_judge(&sketch, &options);
}

static struct judgement judge(struct model model, int64_t n)
{
    return judge_with(model, n, BYTES);
}

static void expect_slope(struct judgement result, double slope, double tolerance)
{
    ck_assert_str_eq(verdict_words[result.verdict], "growing");
    ck_assert_double_le(fabs(result.slope - slope), tolerance * slope);
    ck_assert_double_le(result.slope_low, slope);
    ck_assert_double_ge(result.slope_high, slope);
}

static void expect_doubt(struct judgement result, enum doubt doubt)
{
    ck_assert_str_eq(verdict_words[result.verdict], "inconclusive");
    ck_assert_str_eq(doubt_describe(result.doubt), doubt_describe(doubt));
}

START_TEST(a_still_series_is_flat_at_any_length_and_states_its_floor)
{
    int64_t n = LENGTHS[_i];
    struct model first_call = {.steps = {{1, 2048 * MEGABYTE}}};

    struct judgement result = judge_with(first_call, n, PAGES);
    ck_assert_int_eq(result.verdict, VERDICT_FLAT);
    ck_assert_int_eq(result.retained, 2048 * MEGABYTE);
    ck_assert_double_ge(result.floor, 4096.0 / n);
    ck_assert_double_le(result.floor, 1.2 * 4096 / n);
    ck_assert_double_eq(result.slope_high, result.floor);
    ck_assert_int_eq(judge_sparse(first_call, n, HANDLES).verdict, VERDICT_FLAT);
}
END_TEST

START_TEST(a_steady_leak_has_its_exact_slope_at_any_length)
{
    int64_t n = LENGTHS[_i];
    struct judgement result = judge((struct model){.leak = 1, .steps = {{1, MEGABYTE}}}, n);

    expect_slope(result, 1, 0);
    ck_assert_int_eq(result.shape, SHAPE_LINEAR);
    ck_assert_double_eq(result.slope_high, result.slope_low);
    expect_slope(judge_sparse((struct model){.leak = 50000000}, n, PAGES), 50000000, 0);
}
END_TEST

START_TEST(one_allocation_passes_unless_it_comes_at_the_end)
{
    int64_t n = LENGTHS[_i];

    for (int64_t twentieth = 1; twentieth <= 15; twentieth++) {
        int64_t at = 2 + (n - 2) * twentieth / 20;
        struct model model = {.steps = {{at, 2048 * MEGABYTE}}};
        struct judgement result = judge(model, n);
        ck_assert_msg(result.verdict == VERDICT_BOUNDED, "step at %ld of %ld", at, n);
        if (n <= 1000000)
            ck_assert_int_eq(result.settled_at, at);
        ck_assert_int_eq(judge_sparse(model, n, PAGES).verdict, VERDICT_BOUNDED);
    }
    expect_doubt(judge((struct model){.steps = {{n * 19 / 20, 64}}}, n), DOUBT_ISOLATED_STEPS);
}
END_TEST

START_TEST(one_allocation_does_not_bend_the_slope_of_a_leak)
{
    int64_t n = LENGTHS[_i];
    for (int64_t tenth = 1; tenth < 10; tenth++)
        expect_slope(
            judge((struct model){.leak = 3, .steps = {{n * tenth / 10, 64 * MEGABYTE}}}, n), 3,
            1e-6);
}
END_TEST

START_TEST(two_pool_steps_are_never_growth)
{
    int64_t n = LENGTHS[_i];
    for (int trial = 0; trial < (n < 2000 ? 200 : 10); trial++) {
        struct model model = {.noise = trial % 2 ? 300 : 0};
        for (int k = 0; k < 2; k++) {
            model.steps[k].at = 1 + random_below(n);
            model.steps[k].size = random_below(2) ? 24576 : MEGABYTE;
        }
        ck_assert_int_ne(judge(model, n).verdict, VERDICT_GROWING);
        ck_assert_int_ne(judge_sparse(model, n, BYTES).verdict, VERDICT_GROWING);
    }
}
END_TEST

START_TEST(a_full_cache_is_bounded_and_a_leak_behind_it_is_found)
{
    int64_t n = LENGTHS[_i];
    struct model model = {.entry = 4096, .entries = n * 2 / 5};

    struct judgement result = judge(model, n);
    ck_assert_int_eq(result.verdict, VERDICT_BOUNDED);
    ck_assert_double_eq_tol(result.settled_at, model.entries, 1 + n / 50.0);
    model.leak = 1;
    expect_slope(judge(model, n), 1, 0);
}
END_TEST

START_TEST(a_table_that_multiplies_is_growth_wherever_the_run_ends)
{
    int64_t n = LENGTHS[_i];
    expect_slope(judge((struct model){.table = 8, .factor = 2}, n), 8, 0.05);
    if (n >= 256)
        expect_slope(judge((struct model){.table = 8, .factor = 4}, n), 8, 0.05);
}
END_TEST

START_TEST(a_short_run_can_grow_but_never_pass)
{
    for (int64_t n = 0; n < VERDICT_MIN_ITERATIONS; n++) {
        expect_doubt(judge((struct model){0}, n), DOUBT_TOO_SHORT);
        expect_doubt(judge((struct model){.entry = 100, .entries = 6}, n), DOUBT_TOO_SHORT);
        if (n < 8)
            expect_doubt(judge((struct model){.leak = 100}, n), DOUBT_TOO_SHORT);
        else
            expect_slope(judge((struct model){.leak = 100}, n), 100, 0);
    }
}
END_TEST

START_TEST(a_staircase_has_the_same_slope_in_every_phase)
{
    static const int64_t widths[] = {3, 64, 100, 700, 1000, 1800, 3000, 4096, 5000};
    int64_t width = widths[_i];

    for (int trial = 0; trial < 20; trial++) {
        struct model model = {.stair = MEGABYTE, .width = width, .phase = random_below(width)};
        expect_slope(judge(model, 16384), (double)MEGABYTE / width, 0.001);
        expect_slope(judge_sparse(model, 16384, PAGES), (double)MEGABYTE / width,
                     width <= 1800 ? 0.01 : 0.02);
        model.leak = 100;
        expect_slope(judge(model, 16384), 100 + (double)MEGABYTE / width, 0.02);
    }
}
END_TEST

START_TEST(the_smallest_unit_leaked_rarely_is_growth)
{
    struct judgement result =
        judge_sparse((struct model){.stair = 1, .width = 1000}, 16384, HANDLES);
    expect_slope(result, 0.001, 0.01);
    ck_assert_int_eq(result.shape, SHAPE_STEPS);
    expect_slope(judge_sparse((struct model){.stair = 1, .width = 100}, 512, HANDLES), 0.01, 0.02);
    expect_slope(judge_sparse((struct model){.stair = 4096, .width = 1000}, 16384, PAGES), 4.096,
                 0.01);
}
END_TEST

START_TEST(steps_that_may_recur_are_no_pass)
{
    expect_doubt(judge((struct model){.stair = MEGABYTE, .width = 6500}, 16384),
                 DOUBT_ISOLATED_STEPS);

    /* With only one of them in sight the run passes, and its floor allows for more. */
    struct judgement result = judge((struct model){.stair = MEGABYTE, .width = 9000}, 16384);
    ck_assert_int_eq(result.verdict, VERDICT_BOUNDED);
    ck_assert_double_ge(result.floor, MEGABYTE / 9000.0);
}
END_TEST

/* Those that pass came early or close together, as one-time allocations do. See
 * docs/reference/verdict.md. */
START_TEST(a_leak_that_strikes_five_times_at_random_seldom_passes)
{
    enum { RUNS = 1000, LENGTH = 1024, STRIKES = 5 };
    int passes = 0;

    for (int run = 0; run < RUNS; run++) {
        int64_t gains[LENGTH] = {0}, level = 0;
        for (int i = 0; i < STRIKES; i++)
            gains[random_below(LENGTH)] += 4096;
        sketch_start(&sketch, 0);
        for (int i = 0; i < LENGTH; i++)
            sketch_add(&sketch, i + 1, level += gains[i]);

        passes += verdict_passes(verdict_judge(&sketch, &BYTES).verdict);
    }
    ck_assert_int_lt(passes, RUNS / 20);
}
END_TEST

START_TEST(a_cache_that_has_only_just_filled_is_no_pass)
{
    expect_doubt(judge((struct model){.entry = 64, .entries = 15000}, 16384),
                 DOUBT_STOPPED_RECENTLY);
}
END_TEST

START_TEST(garbage_is_flat_and_hides_no_leak)
{
    struct model model = {.garbage = 4096, .collected = 7 + 111 * _i};
    ck_assert_int_eq(judge(model, 16384).verdict, VERDICT_FLAT);
    model.leak = 1;
    expect_slope(judge(model, 16384), 1, 0.001);
}
END_TEST

START_TEST(noise_raises_the_floor_until_the_run_cannot_tell)
{
    struct judgement result = judge((struct model){.noise = 100000}, 16384);
    ck_assert_int_eq(result.verdict, VERDICT_FLAT);
    ck_assert_double_gt(result.floor, judge((struct model){.noise = 1000}, 16384).floor);
    expect_doubt(judge((struct model){.noise = 1000 * MEGABYTE}, 16384), DOUBT_TOO_NOISY);
}
END_TEST

START_TEST(no_leak_that_passes_exceeds_its_floor)
{
    int passes = 0;
    for (int trial = 0; trial < 300; trial++) {
        struct model model = {.leak = 1 + random_below(4), .noise = 1000 + random_below(400000)};
        struct judgement result = judge(model, 2048);
        if (verdict_passes(result.verdict)) {
            ck_assert_double_ge(result.floor, model.leak);
            passes++;
        }
    }
    ck_assert_int_gt(passes, 50);
}
END_TEST

/* A thread that is just exiting is counted by some surveys and not by others. */
START_TEST(a_reading_that_is_sometimes_one_too_high_is_flat)
{
    for (int trial = 0; trial < 200; trial++) {
        struct judgement result = judge_sparse((struct model){.noise = 2}, 512 << _i, HANDLES);
        ck_assert_str_eq(verdict_words[result.verdict], "flat");
    }
}
END_TEST

START_TEST(the_last_iteration_may_tear_everything_down)
{
    expect_slope(judge((struct model){.leak = 9, .steps = {{1000, -5 * MEGABYTE}}}, 1000), 9, 0);
    ck_assert(verdict_passes(judge((struct model){.steps = {{1000, MEGABYTE}}}, 1000).verdict));
}
END_TEST

START_TEST(slack_forgives_what_a_reading_can_be_off_by)
{
    struct model creeping = {.stair = 4096, .width = 2000};
    struct verdict_options rss = {.quantum = 4096, .max_floor = 256, .slack = 65536};

    struct judgement result = judge_sparse(creeping, 16384, rss);
    ck_assert(verdict_passes(result.verdict));
    ck_assert_double_ge(result.floor, 4096 / 2000.0);
    expect_slope(judge_sparse((struct model){.stair = 4096, .width = 100}, 16384, rss), 40.96,
                 0.01);
}
END_TEST

static const struct verdict_options LENIENT = {.quantum = 1, .max_floor = 512, .leeway = 2048};

START_TEST(a_counter_within_the_leeway_passes_wherever_the_run_ends)
{
    const struct model counter = {.steps = {{11, 1}, {101, 1}, {258, 32}, {1001, 1}}};

    for (int64_t n = 16; n < 1300; n += n < 320 ? 1 : 13) {
        struct judgement result = judge_with(counter, n, LENIENT);
        ck_assert_msg(verdict_passes(result.verdict), "after %d iterations", (int)n);
    }
    ck_assert_int_eq(judge_with(counter, 300, LENIENT).settled_at, 258);
    ck_assert_double_ge(judge_with(counter, 300, LENIENT).floor, 32 / 258.0);
    expect_doubt(judge(counter, 300), DOUBT_ISOLATED_STEPS);
}
END_TEST

START_TEST(the_leeway_is_for_nothing_that_is_large_or_recurs)
{
    const struct model doubtful[] = {
        {.steps = {{280, 2049}}},
        {.stair = 32, .width = 140},
        {.steps = {{70, 32}, {110, 32}, {280, 32}}},
        {.steps = {{275, 32}, {279, 32}, {283, 32}, {287, 32}}},
        {.steps = {{296, 32}, {297, 32}, {298, 32}, {299, 32}}},
    };

    for (size_t i = 0; i < COUNT_OF(doubtful); i++)
        expect_doubt(judge_with(doubtful[i], 300, LENIENT), DOUBT_ISOLATED_STEPS);
    expect_slope(judge_with((struct model){.leak = 1, .steps = {{258, 32}}}, 300, LENIENT), 1, 0);
}
END_TEST

START_TEST(growth_under_the_capacity_is_bounded)
{
    struct verdict_options options = {.quantum = 1, .max_floor = 16, .capacity = 100000};

    struct judgement result = judge_with((struct model){.leak = 100}, 1000, options);
    ck_assert_int_eq(result.verdict, VERDICT_BOUNDED);
    ck_assert(result.within_capacity);
    ck_assert_double_eq(result.slope, 100);
    ck_assert_double_ge(result.floor, 100);
    expect_slope(judge_with((struct model){.leak = 100}, 1001, options), 100, 0);
    ck_assert(!judge_with((struct model){0}, 1000, options).within_capacity);
    expect_doubt(judge_with((struct model){.leak = 100}, 10, options), DOUBT_TOO_SHORT);
}
END_TEST

static struct judgement judge_function(double (*function)(double), int64_t n)
{
    sketch_start(&sketch, 0);
    for (int64_t i = 1; i <= n; i++)
        sketch_add(&sketch, i, (int64_t)function((double)i));
    return verdict_judge(&sketch, &BYTES);
}

static double square(double i)
{
    return i * i;
}

static double saturating(double i)
{
    return -1e9 * expm1(-i / 6000);
}

/* After HDF5's metadata cache: full at 47,000 iterations, then swinging by a tenth. */
static double churning_cache(double i)
{
    return i < 47000 ? 370 * i : 16.4e6 + 0.5e6 * (cos(i / 2900) + cos(i / 7100));
}

START_TEST(curves_are_told_from_lines)
{
    struct judgement result = judge_function(square, 16384);
    ck_assert_int_eq(result.verdict, VERDICT_GROWING);
    ck_assert_int_eq(result.shape, SHAPE_ACCELERATING);
    expect_doubt(judge_function(saturating, 16384), DOUBT_SLOWING);
}
END_TEST

START_TEST(a_full_cache_may_churn)
{
    struct judgement result = judge_function(churning_cache, 131072);
    ck_assert_int_eq(result.verdict, VERDICT_BOUNDED);
    ck_assert_double_eq_tol(result.settled_at, 47000, 6000);
}
END_TEST

START_TEST(any_series_gets_a_verdict_with_finite_figures)
{
    for (int trial = 0; trial < 3000; trial++) {
        int64_t count = random_below(trial % 10 ? 80 : 3000), iteration = 0;
        int64_t gap = INT64_C(1) << random_below(40), range = INT64_C(1) << random_below(63);
        uint64_t value = 0;

        sketch_start(&sketch, trial % 7 ? 0 : INT64_MIN);
        for (int64_t i = 0; i < count; i++) {
            iteration += 1 + (random_below(8) ? 0 : random_below(gap));
            value += random_below(3) ? 0 : random_below(range) - trial % 3 * (range / 4);
            sketch_add(&sketch, iteration, (int64_t)value);
        }
        struct verdict_options options = {
            .quantum = 1, .max_floor = 16, .capacity = trial % 2 * range};
        struct judgement result = verdict_judge(&sketch, &options);
        ck_assert(isfinite(result.slope_high) && isfinite(result.floor));
        ck_assert(0 <= result.slope_low && result.slope_low <= result.slope);
        ck_assert(result.slope <= result.slope_high);
        ck_assert(result.verdict != VERDICT_GROWING || result.slope > 0);
        ck_assert(!verdict_passes(result.verdict) || result.floor > 0);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    const TTest *const at_every_length[] = {
        a_still_series_is_flat_at_any_length_and_states_its_floor,
        a_steady_leak_has_its_exact_slope_at_any_length,
        one_allocation_passes_unless_it_comes_at_the_end,
        one_allocation_does_not_bend_the_slope_of_a_leak,
        two_pool_steps_are_never_growth,
        a_full_cache_is_bounded_and_a_leak_behind_it_is_found,
        a_table_that_multiplies_is_growth_wherever_the_run_ends,
    };
    for (size_t i = 0; i < COUNT_OF(at_every_length); i++)
        tcase_add_loop_test(tests, at_every_length[i], 0, COUNT_OF(LENGTHS));

    tcase_add_test(tests, a_short_run_can_grow_but_never_pass);
    tcase_add_loop_test(tests, a_staircase_has_the_same_slope_in_every_phase, 0, 9);
    tcase_add_test(tests, the_smallest_unit_leaked_rarely_is_growth);
    tcase_add_test(tests, steps_that_may_recur_are_no_pass);
    tcase_add_test(tests, a_leak_that_strikes_five_times_at_random_seldom_passes);
    tcase_add_test(tests, a_cache_that_has_only_just_filled_is_no_pass);
    tcase_add_loop_test(tests, garbage_is_flat_and_hides_no_leak, 0, 10);
    tcase_add_test(tests, noise_raises_the_floor_until_the_run_cannot_tell);
    tcase_add_test(tests, no_leak_that_passes_exceeds_its_floor);
    tcase_add_loop_test(tests, a_reading_that_is_sometimes_one_too_high_is_flat, 0, 6);
    tcase_add_test(tests, the_last_iteration_may_tear_everything_down);
    tcase_add_test(tests, slack_forgives_what_a_reading_can_be_off_by);
    tcase_add_test(tests, a_counter_within_the_leeway_passes_wherever_the_run_ends);
    tcase_add_test(tests, the_leeway_is_for_nothing_that_is_large_or_recurs);
    tcase_add_test(tests, growth_under_the_capacity_is_bounded);
    tcase_add_test(tests, curves_are_told_from_lines);
    tcase_add_test(tests, a_full_cache_may_churn);
    tcase_add_test(tests, any_series_gets_a_verdict_with_finite_figures);
}
