/* Each kind of job, at many lengths, sizes and paces. */
#include "analysis/series/stages.h"
#include "support/memory.h"
#include "unit.h"

#include <math.h>

enum { SEEDS = 40, PACES = 12 };

static const double PERIOD = 0.005, MB = 1e6;

/* Megabytes, when the share `done` of the work is done. `twist` is from 0 to 1. */
typedef double shape(double done, double twist);

static double ramp(double done, double from, double to)
{
    return fmin(1, fmax(0, (done - from) / (to - from)));
}

static double teeth(double done, double count)
{
    return fmod(done * count, 1);
}

/* clang-format off */
#define SHAPE(name, level)                                                                         \
    static double name(double done, double twist) { (void)done; (void)twist; return level; }

SHAPE(is_level,      100)
SHAPE(starts_up,     10 + 90 * ramp(done, 0, 0.05 + 0.55 * twist))
SHAPE(saturates,     100 * (1 - exp(-done * (4 + 6 * twist))))
SHAPE(is_collected,  60 + 40 * teeth(done, 2.6 + 20 * twist))
SHAPE(has_a_peak,    100 + 500 * (fabs(done - 0.1 - 0.8 * twist) < 0.04))
SHAPE(takes_a_step,  100 + 80 * (done > 0.1 + 0.85 * twist))
SHAPE(writes_at_end, 100 + 50 * ramp(done, 0.9 + 0.08 * twist, 1))
SHAPE(gains_a_bit,   100 + 0.2 * done)
SHAPE(loads_slowly,  10 * ramp(done, 0, 0.55) + 100 * ramp(done, 0.55, 0.65))
SHAPE(reads_input,   20 + 100 * ramp(done, 0, 0.3) * (done < 0.3) + 30 * (done >= 0.3))

SHAPE(leaks,            100 + (20 + 200 * twist) * done)
SHAPE(loads_then_leaks, 300 * ramp(done, 0, 0.1 + 0.3 * twist) + 100 * done)
SHAPE(leaks_in_steps,   100 + 20 * floor(done * (7 + 20 * twist)))
SHAPE(leaks_in_garbage, 60 + 40 * teeth(done, 8 + 20 * twist) + 60 * done)
SHAPE(leaks_and_slows,  100 + 200 * sqrt(done + 0.02 + twist / 10))
SHAPE(leaks_faster,     100 + 200 * done * done)
SHAPE(leaks_past_step,  100 + 60 * done + 200 * (done > 0.2 + 0.6 * twist))
SHAPE(leaks_past_peak,  100 + 60 * done + 500 * (fabs(done - 0.2 - 0.6 * twist) < 0.03))
SHAPE(leaks_and_writes, 100 + 50 * done + 200 * ramp(done, 0.8 + 0.1 * twist, 1))
SHAPE(leaks_late,       100 + 100 * ramp(done, 0.3 + 0.2 * twist, 1))
SHAPE(leaks_then_frees, 100 + 200 * ramp(done, 0, 0.6 + 0.3 * twist) * (1 - ramp(done, 0.6 + 0.3 * twist, 0.95)))

static const struct {
    const char *name;
    shape *level;
    bool grows;
} kinds[] = {
#define KIND(name, grows) {#name, name, grows}
    KIND(is_level, false),      KIND(starts_up, false),       KIND(saturates, false),
    KIND(is_collected, false),  KIND(has_a_peak, false),      KIND(takes_a_step, false),
    KIND(writes_at_end, false), KIND(gains_a_bit, false),     KIND(reads_input, false),
    KIND(leaks, true),          KIND(loads_then_leaks, true), KIND(leaks_in_steps, true),
    KIND(leaks_in_garbage, true), KIND(leaks_and_slows, true), KIND(leaks_faster, true),
    KIND(leaks_past_step, true), KIND(leaks_past_peak, true), KIND(leaks_late, true),
    KIND(leaks_then_frees, true), KIND(leaks_and_writes, true), KIND(loads_slowly, false),
};
/* clang-format on */

static double chance(uint64_t *seed)
{
    return (double)unit_random(seed, 1000) / 1000;
}

struct run {
    int64_t ticks;
    double twist, noise; /* in megabytes */
    double unevenness;   /* the pace changes by up to this share, as on a busy machine */
    double tear_down;    /* as a share of the run */
};

static struct sketch sample(shape *level, struct run run, uint64_t seed)
{
    double paces[PACES], all = 0, done = 0;
    struct sketch series = {0};

    for (int i = 0; i < PACES; i++)
        all += paces[i] = 1 + run.unevenness * chance(&seed);
    for (int64_t tick = 0; tick < run.ticks; tick++) {
        done += paces[tick * PACES / run.ticks] / all * PACES / (double)run.ticks;
        sketch_add(&series, tick + 1,
                   llround(MB * (level(fmin(done, 1), run.twist) + run.noise * chance(&seed))));
    }
    for (int64_t tick = 1; (double)tick <= run.tear_down * (double)run.ticks; tick++)
        sketch_add(&series, run.ticks + tick, (int64_t)MB);
    return series;
}

static struct judgement judge_with(const struct sketch *series, double period)
{
    const struct course_scale scale = course_scale_of(COURSE_OF_BYTES, period);

    return course_judge(series, &scale);
}

static struct judgement judge(shape *level, double twist)
{
    const struct sketch series = sample(level, (struct run){2000, .twist = twist}, 0);

    return judge_with(&series, PERIOD);
}

START_TEST(no_healthy_kind_grows_and_no_growing_kind_passes)
{
    int doubts = 0;

    for (uint64_t i = 0; i < SEEDS; i++) {
        uint64_t seed = i * COUNT_OF(kinds) + (uint64_t)_i;
        const struct run run = {(int64_t)(100 * pow(50, chance(&seed))), chance(&seed),
                                i % 3 ? 0.5 * chance(&seed) : 0, i % 2 ? 0.6 : 0,
                                i % 4 < 2 ? 0.05 * chance(&seed) : 0};
        const struct sketch series = sample(kinds[_i].level, run, seed);
        const struct judgement found = judge_with(&series, PERIOD);

        ck_assert_msg(kinds[_i].grows ? !verdict_passes(found.verdict)
                                      : found.verdict != VERDICT_GROWING,
                      "%s, seed %d, twist %g, %d ticks: %s (%s)", kinds[_i].name, (int)i, run.twist,
                      (int)run.ticks, verdict_words[found.verdict], course_words[found.course]);
        ck_assert(verdict_passes(found.verdict) ? found.floor > 0 : found.slope > 0);
        doubts += found.verdict == VERDICT_INCONCLUSIVE;
    }
    ck_assert_msg(doubts <= SEEDS / 10, "%s: %d are inconclusive", kinds[_i].name, doubts);
}
END_TEST

START_TEST(the_slope_of_steady_growth_is_true)
{
    uint64_t seed = (uint64_t)_i;
    const double twist = chance(&seed);
    const struct {
        shape *level;
        double megabytes;
    } steady[] = {{leaks, 20 + 200 * twist},
                  {loads_then_leaks, 100},
                  {leaks_in_steps, 20 * (7 + 20 * twist)},
                  {leaks_in_garbage, 60},
                  {leaks_past_step, 60},
                  {leaks_then_frees, 200 / (0.6 + 0.3 * twist)}};

    for (size_t i = 0; i < COUNT_OF(steady); i++) {
        const double slope = steady[i].megabytes * MB / 2000;
        const struct judgement found = judge(steady[i].level, twist);
        ck_assert_msg(fabs(found.slope - slope) <= 0.05 * slope, "shape %zu, twist %g: %g, not %g",
                      i, twist, found.slope, slope);
    }
}
END_TEST

START_TEST(a_pass_says_why)
{
    ck_assert_int_eq(judge(is_level, 0).course, COURSE_LEVEL);
    ck_assert_int_eq(judge(starts_up, 0.5).course, COURSE_SETTLED);
    ck_assert_int_eq(judge(saturates, 0).course, COURSE_DYING);
    ck_assert_int_eq(judge(is_collected, 0.015).course, COURSE_SAWTOOTH);
    ck_assert_int_eq(judge(reads_input, 0).course, COURSE_GIVEN_BACK);

    const struct judgement slight = judge(gains_a_bit, 0);
    ck_assert_int_eq(slight.course, COURSE_SLIGHT);
    ck_assert_double_eq_tol(slight.floor, 0.2 * MB / 2000, 10);
}
END_TEST

/* The same 20 MB, gained in ten seconds, an hour or a week. */
START_TEST(growth_that_is_slow_enough_never_matters)
{
    const struct sketch series = sample(leaks, (struct run){2000, .twist = 0}, 0);

    ck_assert_int_eq(judge_with(&series, 10.0 / 2000).verdict, VERDICT_GROWING);
    ck_assert_int_eq(judge_with(&series, 3600.0 / 2000).verdict, VERDICT_GROWING);
    ck_assert_int_eq(judge_with(&series, 7 * 86400.0 / 2000).course, COURSE_SLIGHT);
}
END_TEST

/* clang-format off */
SHAPE(leaks_beside_much, 5000 + 20 * twist * done)
SHAPE(doubles,           10 + pow(2, ceil(log2(1 + 400 * (1 + twist) * done))))
SHAPE(leaks_at_the_end,  100 + 100 * ramp(done, 0.78, 1))
SHAPE(has_three_stages,  150 * ramp(done, 0, 0.2) + 25 * ramp(done, 0.2, 0.55) * (done < 0.55))
/* clang-format on */

START_TEST(a_large_process_hides_no_costly_leak)
{
    ck_assert_int_eq(judge(leaks_beside_much, 1).verdict, VERDICT_GROWING);
    ck_assert_int_eq(judge(leaks_beside_much, 0.1).doubt, DOUBT_SMALL_RISE);
}
END_TEST

START_TEST(a_table_that_doubles_grows)
{
    for (int tenths = 0; tenths < 10; tenths++)
        ck_assert_msg(judge(doubles, tenths / 10.0).verdict == VERDICT_GROWING, "%d", tenths);
}
END_TEST

START_TEST(a_long_stage_after_the_loading_grows)
{
    const struct judgement found = judge(has_three_stages, 0);

    ck_assert_int_eq(found.verdict, VERDICT_GROWING);
    ck_assert_double_eq_tol(found.slope, 25 * MB / 700, 1.0 * MB / 700);
    ck_assert_double_eq_tol((double)found.to, 1100, 50);
}
END_TEST

START_TEST(a_late_rise_is_in_doubt)
{
    ck_assert_int_eq(judge(leaks_at_the_end, 0).doubt, DOUBT_LATE_RISE);
}
END_TEST

static struct stages stages_of(shape *level, struct run run, uint64_t seed)
{
    const struct sketch series = sample(level, run, seed);
    const struct course_scale scale = course_scale_of(COURSE_OF_BYTES, PERIOD);

    return stages_find(&series, &scale);
}

START_TEST(stages_end_where_the_behaviour_changes)
{
    const struct run run = {2000, .noise = 0.5, .tear_down = 0.02};
    const struct stages found = stages_of(has_three_stages, run, (uint64_t)_i);

    ck_assert_int_eq(found.count, 3);
    ck_assert_int_eq(found.items[0].kind, STAGE_FILLS);
    ck_assert_int_eq(found.items[1].kind, STAGE_CLIMBS);
    ck_assert_int_eq(found.items[2].kind, STAGE_LEVEL);
    ck_assert_double_eq_tol((double)found.items[1].from, 400, 50);
    ck_assert_double_eq_tol((double)found.items[1].to, 1100, 50);
    ck_assert_double_eq_tol(found.items[1].slope, 25 * MB / 700, 2.5 * MB / 700);
    ck_assert_int_eq(stages_of(is_collected, (struct run){2000, .twist = 0.3}, 0).count, 1);
}
END_TEST

START_TEST(stages_cover_any_run)
{
    uint64_t seed = (uint64_t)_i;
    const struct run run = {1 + (int64_t)pow(3000, chance(&seed)), chance(&seed),
                            100 * chance(&seed), 1, 0};
    const struct stages found = stages_of(kinds[_i].level, run, seed);
    int64_t end = 0;

    for (const struct stage *stage = found.items; stage < found.items + found.count; stage++) {
        ck_assert_int_eq(stage->from, end);
        ck_assert_int_ge(end = stage->to, stage->from);
    }
    ck_assert_int_eq(end, run.ticks);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_healthy_kind_grows_and_no_growing_kind_passes, 0,
                        COUNT_OF(kinds));
    tcase_add_loop_test(tests, the_slope_of_steady_growth_is_true, 0, 20);
    tcase_add_test(tests, a_pass_says_why);
    tcase_add_test(tests, growth_that_is_slow_enough_never_matters);
    tcase_add_test(tests, a_large_process_hides_no_costly_leak);
    tcase_add_test(tests, a_table_that_doubles_grows);
    tcase_add_test(tests, a_long_stage_after_the_loading_grows);
    tcase_add_test(tests, a_late_rise_is_in_doubt);
    tcase_add_loop_test(tests, stages_end_where_the_behaviour_changes, 0, 5);
    tcase_add_loop_test(tests, stages_cover_any_run, 0, COUNT_OF(kinds));
}
