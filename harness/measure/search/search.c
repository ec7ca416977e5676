#include "measure/search/search.h"

#include "analysis/series/pace.h"
#include "launch/process.h"
#include "measure/search/count.h"
#include "measure/search/forecast.h"
#include "measure/launch/ticks.h"
#include "measure/launch/watches.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>

enum {
    EARLY_FACTOR = 32, /* 16, 512, 16,384: a forecast is not trusted further than this */
    LATE_FACTOR = 8,
    SOLID_ITERATIONS = 256, /* growth in a shorter run is often a warm-up that differs by launch */
    VARIANCE_LAUNCHES = 8,
};

static const double WORTHWHILE_FACTOR = 1.5;
static const double LAST_STEP_FACTOR = 3;  /* with less room than this beyond a step, take it all */
static const double NEW_GROWTH_FACTOR = 4; /* a slope so much higher has another cause */
static const double OVERRUN_SECONDS = 0.5, OVERRUN_FACTOR = 1.25;

struct search {
    const struct measure_options *options;
    struct launcher launcher;
    struct measurement *measurement;
    size_t launches_wanted;
    double spent, fixed_seconds;
};

static size_t launch_count(const struct search *search)
{
    return search->measurement->launch_count;
}

static bool is_measured(const struct search *search)
{
    return measurement_outcome(search->measurement) == LAUNCH_MEASURED;
}

static double seconds_left(const struct search *search)
{
    return options_budget(search->options) - search->spent;
}

static struct launch *add_launch(struct search *search, const struct launch_plan *plan,
                                 double expected_seconds)
{
    struct measurement *measurement = search->measurement;

    if (search->options->announce)
        search->options->announce(plan->iterations, expected_seconds);

    struct launch *launch =
        launch_run(search->options, &search->launcher, plan, measurement->attribution);
    if (launch->stop && launch->outcome == LAUNCH_MEASURED && search->options->warn &&
        options_use_launcher(search->options))
        search->options->warn("stopped that launch at --budget or --max-growth; if the launcher "
                              "called it a failure, it was none");
    *ARRAY_PUSH(measurement->launches, measurement->launch_count) = launch;
    *ARRAY_PUSH(measurement->history, measurement->history_count) =
        (struct launch_summary){launch->iterations, launch_verdict_name(launch), launch->seconds};
    search->spent += launch->seconds;
    search->fixed_seconds =
        fmin(search->fixed_seconds, launch->seconds - (double)launch->clock.last.value * 1e-9);
    return launch;
}

/* The count is not the search's own. Only the limits that the user gave stop just any program. */
static struct launch_plan plan_for_given_count(const struct measure_options *options, int64_t count)
{
    return (struct launch_plan){
        .iterations = count,
        .max_growth = options->max_growth ? options->max_growth : options->unexpected_growth,
        .max_writes = options->max_growth,
        .limits_need_count = options->max_growth == 0,
    };
}

static struct launch_plan plan_for_own_count(const struct measure_options *options, int64_t count)
{
    return (struct launch_plan){.iterations = count,
                                .max_growth = options_max_growth(options),
                                .max_writes = options_max_growth(options)};
}

/* More launches like the first, until there are this many or one fails. */
static void repeat_launch(struct search *search, size_t count)
{
    const struct launch *first = search->measurement->launches[0];
    bool count_is_ours = first->took_count && search->options->iterations == 0;
    const int64_t iterations = launch_count_to_repeat(first);
    struct launch_plan plan = count_is_ours ? plan_for_own_count(search->options, iterations)
                                            : plan_for_given_count(search->options, iterations);

    plan.shorter_ticks = first->shorter_ticks;
    while (launch_count(search) < count && is_measured(search))
        add_launch(search, &plan, first->seconds);
}

/* Rounded down to three significant bits, which reads better and repeats more often. */
static int64_t round_count(double count)
{
    int64_t whole = (int64_t)count, unit = 1;

    while (whole / unit >= 16)
        unit *= 2;
    return whole / unit * unit;
}

/* The next count, or 0 with the measurement's limit set. */
static int64_t choose_count(struct search *search, const struct launch *last)
{
    bool early = last->iterations < SEARCH_PASS_ITERATIONS;
    const struct allowance allowance = {
        /* Launches that were asked for never push the count below what a pass needs. */
        .seconds = seconds_left(search) / (early ? 1 : (double)search->launches_wanted),
        .timeout = search->options->timeout,
        .fixed_seconds = search->fixed_seconds,
        .max_growth = (double)options_max_growth(search->options),
        .headroom = forecast_headroom(),
    };
    struct reach reach = forecast_reach(last, &allowance);
    double count = (double)last->iterations * (early ? EARLY_FACTOR : LATE_FACTOR);

    if (early && fmin(count, reach.iterations) >= SEARCH_PASS_ITERATIONS)
        return SEARCH_PASS_ITERATIONS;
    if (reach.iterations < LAST_STEP_FACTOR * count)
        count = reach.iterations;
    if (count >= WORTHWHILE_FACTOR * (double)last->iterations && count < 1e15)
        return round_count(count);
    search->measurement->limit = reach.limit ? reach.limit : LIMIT_BUDGET;
    return 0;
}

/*
 * A cache that has filled rose in the longer launch just as it did in the shorter one. If it did
 * not, the two launches differ, and the longer one's pass says nothing of the other's growth.
 */
static bool repeats_growth(const struct launch *longer, const struct launch *shorter)
{
    int64_t count = shorter->iterations;

    for (size_t i = 0; i < shorter->metric_count; i++) {
        const struct metric *metric = shorter->metrics[i].metric;
        const struct worst_metric *later = launch_metric(longer, metric->name);

        if (!metric->gated || metric->judgement.verdict != VERDICT_GROWING)
            continue;
        double rise = pace_rate_between(&shorter->metrics[i].series, count / 4, count);
        if (!later || pace_rate_between(&later->series, count / 4, count) < rise / 4)
            return false;
    }
    return true;
}

static bool any_repeats_growth(const struct measurement *longer, const struct launch *shorter)
{
    for (size_t i = 0; i < longer->launch_count; i++)
        if (launch_verdict(longer->launches[i]) == VERDICT_GROWING ||
            repeats_growth(longer->launches[i], shorter))
            return true;
    return false;
}

/* Launches again while the budget lasts. True if that accounts for the shorter launch's growth. */
static bool look_for_growth(struct search *search, const struct launch *shorter)
{
    struct measurement *measurement = search->measurement;

    if (shorter->iterations < SOLID_ITERATIONS || any_repeats_growth(measurement, shorter))
        return true;
    while (launch_count(search) < VARIANCE_LAUNCHES && is_measured(search) &&
           measurement->launches[0]->seconds < seconds_left(search))
        repeat_launch(search, launch_count(search) + 1);
    if (launch_count(search) > search->launches_wanted)
        search->launches_wanted = launch_count(search);
    return any_repeats_growth(measurement, shorter);
}

static enum length_limit limit_of_stop(enum record_state stop)
{
    if (stop == RECORD_STOPPED_BY_TIME)
        return LIMIT_BUDGET;
    return stop == RECORD_STOPPED_BY_WRITES ? LIMIT_WRITES : LIMIT_MAX_GROWTH;
}

static void restore_launches(struct measurement *measurement, struct measurement *earlier)
{
    measurement_drop_launches(measurement);
    measurement->launches = earlier->launches;
    measurement->launch_count = earlier->launch_count;
    *earlier = (struct measurement){0};
}

static void keep_unrepeated_growth(struct measurement *measurement, struct measurement *earlier)
{
    for (size_t i = 0; i < earlier->launch_count; i++)
        *ARRAY_PUSH(measurement->launches, measurement->launch_count) = earlier->launches[i];
    earlier->launch_count = 0;
    measurement->limit = LIMIT_BUDGET;
}

static struct measurement set_launches_aside(struct measurement *measurement)
{
    const struct measurement earlier = {.launches = measurement->launches,
                                        .launch_count = measurement->launch_count};

    measurement->launches = NULL;
    measurement->launch_count = 0;
    return earlier;
}

/* A launch that failed early must not take the place of one that showed something. */
static void keep_evidence(struct measurement *measurement, struct measurement *earlier)
{
    const struct launch *failed = measurement_worst_launch(measurement);
    struct launch *before = earlier->launch_count ? measurement_worst_launch(earlier) : NULL;

    if (!before || failed->outcome != LAUNCH_FAILED || verdict_passes(launch_verdict(before)) ||
        (failed->iterations >= before->iterations &&
         launch_verdict(failed) >= launch_verdict(before)))
        return;
    launch_conclude(before, LAUNCH_FAILED, "%s", failed->reason);
    string_list_take(&measurement->notes,
                     xasprintf("These figures are from the launch before that, of %s iterations.",
                               format_number((double)before->iterations).text));
    restore_launches(measurement, earlier);
}

/* Then the shorter launch's growth is not what the longer one may have died of. */
static bool has_new_growth(const struct launch *longer, const struct launch *shorter)
{
    for (size_t i = 0; longer->iterations > shorter->iterations && i < longer->metric_count; i++) {
        const struct metric *metric = longer->metrics[i].metric;
        const struct worst_metric *before = launch_metric(shorter, metric->name);

        if (metric->gated && metric->judgement.verdict == VERDICT_GROWING &&
            (!before ||
             metric->judgement.slope > NEW_GROWTH_FACTOR * before->metric->judgement.slope))
            return true;
    }
    return false;
}

static void settle_failure(struct measurement *measurement, struct measurement *earlier,
                           int64_t count)
{
    const struct launch *failed = measurement_worst_launch(measurement);
    const struct launch *shorter = measurement_worst_launch(earlier);

    if (launch_verdict(shorter) != VERDICT_GROWING || process_interrupt() ||
        has_new_growth(failed, shorter)) {
        keep_evidence(measurement, earlier);
        return;
    }
    string_list_take(&measurement->notes,
                     xasprintf("A longer launch, of %s iterations, failed: %s. The growth measured "
                               "before it stands.",
                               format_number((double)count).text, failed->reason));
    restore_launches(measurement, earlier);
    measurement->limit = LIMIT_FAILURE;
}

/* Replaces the launches with a longer one, unless the shorter ones know more. */
static void lengthen(struct search *search, int64_t count)
{
    struct measurement *measurement = search->measurement;
    const struct launch *shorter = measurement_worst_launch(measurement);
    struct measurement earlier = set_launches_aside(measurement);
    struct launch_plan plan = plan_for_own_count(search->options, count_for_ticks(shorter, count));

    plan.expected_ticks = count;
    plan.shorter_ticks = shorter->iterations;
    plan.max_loop_seconds = OVERRUN_FACTOR * seconds_left(search) + OVERRUN_SECONDS;

    const struct launch *longer =
        add_launch(search, &plan, forecast_seconds(shorter, search->fixed_seconds, count));
    const bool is_longer = longer->iterations > shorter->iterations;
    const bool accounted_for = launch_verdict(shorter) != VERDICT_GROWING || !is_measured(search) ||
                               !is_longer || look_for_growth(search, shorter);

    /* Not every program that ignores the count can run twice: its input may have been a pipe. */
    if (!shorter->took_count && longer->outcome == LAUNCH_FAILED && longer->count_is_blameless &&
        !process_interrupt()) {
        string_list_take(&measurement->notes,
                         xasprintf("A second launch, to see if the program takes the count, "
                                   "failed: %s.",
                                   longer->reason));
        restore_launches(measurement, &earlier);
        measurement->limit = LIMIT_PROGRAM;
    } else if (!is_measured(search)) {
        settle_failure(measurement, &earlier, count);
    } else if (!is_longer) { /* unless it was stopped, the count does not govern the program */
        measurement->limit = longer->stop ? limit_of_stop(longer->stop) : LIMIT_PROGRAM;
        if (launch_verdict(longer) != VERDICT_GROWING || launch_verdict(shorter) == VERDICT_GROWING)
            restore_launches(measurement, &earlier);
    } else if (!accounted_for) {
        string_list_take(&measurement->notes,
                         xasprintf("A launch of %s iterations grew, and no longer one rose as it "
                                   "did, so the growth depends on the launch.",
                                   format_number((double)shorter->iterations).text));
        keep_unrepeated_growth(measurement, &earlier);
    }
    measurement_drop_launches(&earlier);
}

/* What is still rising under --capacity may yet pass it, so that is no reason to stop. */
static bool is_settled(const struct launch *launch)
{
    for (size_t i = 0; i < launch->metric_count; i++)
        if (launch->metrics[i].metric->gated &&
            launch->metrics[i].metric->judgement.within_capacity)
            return false;
    return verdict_passes(launch_verdict(launch)) && launch->iterations >= SEARCH_PASS_ITERATIONS;
}

/* The next count, or 0 if the launches in hand are as long as they will get. */
static int64_t next_count(struct search *search)
{
    struct measurement *measurement = search->measurement;
    const struct launch *last = measurement_worst_launch(measurement);

    if (measurement->limit || !is_measured(search))
        return 0;
    if (last->stop)
        measurement->limit = limit_of_stop(last->stop);
    else if (!last->may_take_count)
        measurement->limit = LIMIT_PROGRAM;
    else if (!is_settled(last))
        return choose_count(search, last);
    return 0;
}

/* A function that is called only now and then, as for a checkpoint, needs a longer first launch. */
static void launch_until_called(struct search *search, struct launch_plan plan)
{
    const struct launch *launch = add_launch(search, &plan, 0);

    while (launch->never_called && launch->was_told_count &&
           plan.iterations < SEARCH_PASS_ITERATIONS) {
        const double factor = fmin(EARLY_FACTOR, seconds_left(search) / launch->seconds);
        if (factor < 2)
            return;
        plan.iterations *= (int64_t)factor;
        measurement_drop_launches(search->measurement);
        launch = add_launch(search, &plan, 0);
    }
}

static void search_for_count(struct search *search)
{
    const struct measure_options *options = search->options;
    struct launch_plan first =
        plan_for_own_count(options, VERDICT_MIN_ITERATIONS + options->skip_ticks);

    first.limits_need_count = options->max_growth == 0;
    launch_until_called(search, first);
    for (;;) {
        int64_t count = next_count(search);
        if (count > 0)
            lengthen(search, count);
        else if (launch_count(search) < search->launches_wanted && is_measured(search))
            repeat_launch(search, search->launches_wanted); /* one may disagree, and reopen it */
        else
            return;
    }
}

static void launch_at_count(struct search *search)
{
    const struct launch_plan plan =
        plan_for_given_count(search->options, search->options->iterations);
    const struct launch *launch = add_launch(search, &plan, 0);

    repeat_launch(search, search->launches_wanted);
    if (launch->stop)
        search->measurement->limit = limit_of_stop(launch->stop);
    else
        search->measurement->limit = launch->took_count ? LIMIT_ITERATIONS : LIMIT_PROGRAM;
}

int search_measure(const struct measure_options *options, struct measurement *measurement)
{
    struct search search = {
        .options = options,
        .measurement = measurement,
        .launches_wanted = options->launches > 0 ? (size_t)options->launches : 1,
        .fixed_seconds = INFINITY,
    };
    int result = launcher_choose(&search.launcher, options->launcher, options->ranks,
                                 options->command.items[0]);

    if (result == 0)
        result = ticks_check_options(options);
    if (result == 0)
        result = watches_check_syntax(&options->watch);
    if (result == 0)
        result = attribution_prepare(&measurement->attribution, options);
    if (result == 0) {
        struct measurement earlier = set_launches_aside(measurement);
        measurement->limit = LIMIT_NONE;
        string_list_free(&measurement->launcher);
        string_list_add_all(&measurement->launcher, &search.launcher.words);
        if (options->iterations > 0)
            launch_at_count(&search);
        else
            search_for_count(&search);
        keep_evidence(measurement, &earlier);
        measurement_drop_launches(&earlier);
    }
    launcher_free(&search.launcher);
    return result;
}
