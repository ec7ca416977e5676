/* Carries out what policy.c decides. */
#include "measure/search/search.h"

#include "analysis/series/pace.h"
#include "launch/process.h"
#include "measure/free_lists.h"
#include "measure/launch/gates.h"
#include "measure/launch/looks.h"
#include "measure/launch/stall.h"
#include "measure/launch/ticks.h"
#include "measure/launch/watches.h"
#include "measure/search/count.h"
#include "measure/search/omens.h"
#include "measure/search/policy.h"
#include "support/units.h"

#include <stdlib.h>

static const double NEW_GROWTH_FACTOR = 4; /* a slope so much higher has another cause */
static const double OVERRUN_SECONDS = 0.5, OVERRUN_FACTOR = 1.25;

struct search {
    const struct measure_options *options;
    struct launcher launcher;
    struct measurement *measurement;
    struct measurement shorter; /* the launches that wait to be weighed against longer ones */
    size_t launches_wanted;
    double spent, fixed_seconds;
    struct setup first_setup;
};

static double seconds_left(const struct search *search)
{
    return options_budget(search->options) - search->spent;
}

static enum length_limit limit_of_stop(enum record_state stop)
{
    if (stop == RECORD_STOPPED_BY_TIME)
        return LIMIT_BUDGET;
    if (stop == RECORD_STOPPED_BY_WRITES)
        return LIMIT_WRITES;
    return stop ? LIMIT_MAX_GROWTH : LIMIT_NONE;
}

static double loop_seconds(const struct launch *launch)
{
    return (double)launch->clock.last.value * 1e-9;
}

static struct showing showing_of(const struct measurement *measurement)
{
    if (measurement->launch_count == 0)
        return (struct showing){0};

    const struct launch *worst = measurement_worst_launch(measurement);
    return (struct showing){.launches = measurement->launch_count,
                            .outcome = worst->outcome,
                            .verdict = launch_verdict(worst),
                            .planned = worst->planned,
                            .iterations = worst->iterations,
                            .seconds = measurement->launches[0]->seconds,
                            .loop_seconds = loop_seconds(worst),
                            .stop = limit_of_stop(worst->stop),
                            .count_use = worst->count_use,
                            .never_called = worst->never_called,
                            .count_is_blameless = worst->count_is_blameless,
                            .loses_blocks = looks_show_loss(worst),
                            .was_lengthened = worst->shorter_ticks > 0,
                            .may_grow_later = omens_of_growth(worst)};
}

static bool grows(const struct metric *metric)
{
    return metric->gated && metric->judgement.verdict == VERDICT_GROWING;
}

/* A cache that has filled rose in the longer launch just as it did in the shorter one. */
static bool repeats_growth(const struct launch *longer, const struct launch *shorter)
{
    const int64_t count = shorter->iterations;

    for (size_t i = 0; launch_verdict(longer) != VERDICT_GROWING && i < shorter->metric_count;
         i++) {
        const struct worst_metric *earlier = &shorter->metrics[i];
        const struct worst_metric *later = launch_metric(longer, earlier->metric->name);
        /* Where other stacks offset the growth, the series does not show it. */
        if (!grows(earlier->metric) || earlier->metric->refinement.offset_slope > 0)
            continue;
        /* A worker starts up, and is replaced, at a pace of its own. */
        if (shorter->ranks[earlier->rank_index].worker_of)
            continue;

        const double rise = pace_rate_between(&earlier->series, count / 4, count);
        if (!later || pace_rate_between(&later->series, count / 4, count) < rise / 4)
            return false;
    }
    return true;
}

static bool has_new_growth(const struct launch *longer, const struct launch *shorter)
{
    for (size_t i = 0; longer->iterations > shorter->iterations && i < longer->metric_count; i++) {
        const struct metric *metric = longer->metrics[i].metric;
        const struct worst_metric *before = launch_metric(shorter, metric->name);
        if (grows(metric) && (!before || metric->judgement.slope >
                                             NEW_GROWTH_FACTOR * before->metric->judgement.slope))
            return true;
    }
    return false;
}

static struct search_state state_of(const struct search *search)
{
    const struct measure_options *options = search->options;
    const struct measurement *measurement = search->measurement;
    struct search_state state = {.given_count = options->iterations,
                                 .skipped_ticks = options->skip_ticks,
                                 .launches_wanted = search->launches_wanted,
                                 .budget = options_budget(options),
                                 .seconds_left = seconds_left(search),
                                 .fixed_seconds = search->fixed_seconds,
                                 .interrupted = process_interrupt(),
                                 .limit = measurement->search.ended_by,
                                 .current = showing_of(measurement),
                                 .shorter = showing_of(&search->shorter)};

    if (state.shorter.launches > 0) {
        const struct launch *shorter = measurement_worst_launch(&search->shorter);
        for (size_t i = 0; i < measurement->launch_count; i++)
            state.repeats_growth |= repeats_growth(measurement->launches[i], shorter);
        state.has_new_growth = has_new_growth(measurement_worst_launch(measurement), shorter);
    } else if (state.current.launches > 0 && state.current.outcome == LAUNCH_MEASURED &&
               !state.given_count) {
        const struct allowance allowance = {.seconds = policy_allowed_seconds(&state),
                                            .timeout = stall_launch_timeout(options),
                                            .fixed_seconds = search->fixed_seconds,
                                            .first_setup = search->first_setup,
                                            .max_growth = (double)options_max_growth(options),
                                            .headroom = forecast_headroom()};
        state.reach = forecast_reach(measurement_worst_launch(measurement), &allowance);
    }
    return state;
}

static void add_launch(struct search *search, const struct launch_plan *plan,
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
    *LIST_PUSH(measurement->search.launches) = (struct result_launch){
        (double)launch->iterations, launch_conclusion(launch), round_measured(launch->seconds)};
    search->spent += launch->seconds;
    search->fixed_seconds = fmin(search->fixed_seconds, launch->seconds - loop_seconds(launch));
}

/* If the count is not the search's own, only the limits that the user gave stop just any program.
 */
static struct launch_plan plan_for(const struct measure_options *options, int64_t count,
                                   bool count_is_ours)
{
    if (count_is_ours)
        return (struct launch_plan){.iterations = count,
                                    .max_growth = options_max_growth(options),
                                    .max_writes = options_max_growth(options)};
    return (struct launch_plan){
        .iterations = count,
        .max_growth = options->max_growth ? options->max_growth : options->unexpected_growth,
        .max_writes = options->max_growth,
        .limits_need_count = options->max_growth == 0,
    };
}

static void start(struct search *search, int64_t count)
{
    struct launch_plan plan = plan_for(search->options, count, !search->options->iterations);

    plan.limits_need_count = search->options->max_growth == 0;
    plan.is_trial = !search->options->iterations;
    measurement_drop_launches(search->measurement);
    add_launch(search, &plan, 0);
    search->first_setup = forecast_setup(search->measurement->launches[0]);
}

static void repeat(struct search *search, size_t count)
{
    struct measurement *measurement = search->measurement;
    const struct launch *first = measurement->launches[0];
    struct launch_plan plan =
        plan_for(search->options, launch_count_to_repeat(first),
                 first->count_use == COUNT_TAKEN && !search->options->iterations);

    plan.shorter_ticks = first->shorter_ticks;
    while (measurement->launch_count < count && measurement_outcome(measurement) == LAUNCH_MEASURED)
        add_launch(search, &plan, first->seconds);
    if (measurement->launch_count > search->launches_wanted)
        search->launches_wanted = measurement->launch_count;
}

static void move_launches(struct measurement *to, struct measurement *from)
{
    for (size_t i = 0; i < from->launch_count; i++)
        *ARRAY_PUSH(to->launches, to->launch_count) = from->launches[i];
    from->launch_count = 0;
    measurement_drop_launches(from);
}

static void lengthen(struct search *search, int64_t ticks)
{
    const struct launch *shorter = measurement_worst_launch(search->measurement);
    struct launch_plan plan = plan_for(search->options, count_for_ticks(shorter, ticks), true);

    plan.expected_ticks = ticks;
    plan.shorter_ticks = shorter->iterations;
    plan.max_loop_seconds = OVERRUN_FACTOR * seconds_left(search) + OVERRUN_SECONDS;
    move_launches(&search->shorter, search->measurement);
    add_launch(search, &plan, forecast_seconds(shorter, search->fixed_seconds, ticks));
}

static void explain_choice(struct measurement *measurement, const struct launch *shorter,
                           enum search_action action)
{
    const char *reason = measurement_worst_launch(measurement)->reason;
    const struct formatted count = format_number((double)shorter->iterations);
    struct texts *notes = &measurement->notes;

    if (action == KEEP_SHORTER_FOR_IGNORED_COUNT)
        texts_add(notes, "A second launch, to see if the program takes the count, failed: %s.",
                  reason);
    else if (action == KEEP_SHORTER_GROWTH)
        texts_add(notes,
                  "A longer launch, of %s iterations, failed: %s. The growth measured before it "
                  "stands.",
                  format_number((double)measurement->launches[0]->expected_ticks).text, reason);
    else if (action == KEEP_SHORTER_AS_FAILED)
        texts_add(notes, "These figures are from the launch before that, of %s iterations.",
                  count.text);
    else if (action == KEEP_BOTH)
        texts_add(notes,
                  "A launch of %s iterations grew, and no longer one rose as it did, so the growth "
                  "depends on the launch.",
                  count.text);
}

/* A series is kept in spans that widen with the launch, so a shorter one dates a fill better. */
static void keep_settling_times(struct launch *longer, const struct launch *shorter)
{
    const int64_t blur = 4 * longer->iterations / SKETCH_BUCKETS;

    for (size_t i = 0; i < longer->rank_count && i < shorter->rank_count; i++) {
        for (size_t j = 0; j < longer->ranks[i].metric_count; j++) {
            struct metric *metric = &longer->ranks[i].metrics[j];
            const struct metric *earlier = rank_metric(&shorter->ranks[i], metric->name);

            if (earlier && earlier->judgement.verdict == VERDICT_BOUNDED &&
                !earlier->judgement.within_capacity && !earlier->judgement.within_caches &&
                llabs(earlier->judgement.settled_at - metric->judgement.settled_at) <= blur)
                metric->judgement.settled_at = earlier->judgement.settled_at;
        }
    }
}

/* Leaves `shorter` empty. */
static void keep(struct measurement *measurement, struct measurement *shorter,
                 enum search_action action)
{
    struct launch *before = measurement_worst_launch(shorter);

    explain_choice(measurement, before, action);
    if (action == KEEP_SHORTER_AS_FAILED) {
        launch_conclude(before, LAUNCH_FAILED, "%s", measurement_worst_launch(measurement)->reason);
        before->failed_pass = measurement_worst_launch(measurement)->failed_pass;
    }
    if (action == KEEP_LONGER)
        keep_settling_times(measurement->launches[0], before);
    if (action != KEEP_BOTH)
        measurement_drop_launches(action == KEEP_LONGER ? shorter : measurement);
    move_launches(measurement, shorter);
}

static int follow_policy(struct search *search)
{
    for (;;) {
        const struct search_state state = state_of(search);
        const struct search_step step = policy_next(&state);

        search->measurement->search.ended_by = step.limit;
        if (step.action == SEARCH_FINISH)
            return 0;
        if (step.action == SEARCH_LENGTHEN &&
            gates_check_spelling(search->options, search->measurement) != 0)
            return -1;
        if (step.action == SEARCH_START)
            start(search, step.count);
        else if (step.action == SEARCH_REPEAT)
            repeat(search, (size_t)step.count);
        else if (step.action == SEARCH_LENGTHEN)
            lengthen(search, step.count);
        else
            keep(search->measurement, &search->shorter, step.action);
    }
}

static int replace_launches(struct search *search)
{
    struct measurement *measurement = search->measurement, earlier = {0};

    move_launches(&earlier, measurement);
    measurement->search.ended_by = LIMIT_NONE;
    measurement->launcher = texts_of_list(&search->launcher.words);

    const int status = follow_policy(search);
    if (status != 0)
        measurement_drop_launches(measurement); /* they are too short to report */

    const struct showing now = showing_of(measurement), before = showing_of(&earlier);
    if (status == 0 && policy_prefers_earlier(&now, &before))
        keep(measurement, &earlier, KEEP_SHORTER_AS_FAILED);
    measurement_drop_launches(&earlier);
    return status;
}

int search_measure(const struct measure_options *options, struct measurement *measurement)
{
    struct search search = {
        .options = options,
        .measurement = measurement,
        .launches_wanted = options->launches > 0 ? (size_t)options->launches : 1,
        .fixed_seconds = INFINITY,
    };
    const bool refused =
        launcher_choose(&search.launcher, options->launcher, options->ranks,
                        options->mpi_user ? options->mpi_user : options->command.items[0]) != 0 ||
        ticks_check_options(options) != 0 || watches_check_syntax(options->watch) != 0 ||
        attribution_prepare(&measurement->attribution, options) != 0 ||
        replace_launches(&search) != 0;

    if (!refused)
        free_lists_launch(measurement, options, &search.launcher);
    launcher_free(&search.launcher);
    return refused ? -1 : 0;
}
