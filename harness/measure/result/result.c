#include "measure/result/result.h"

#include "analysis/series/judged.h"
#include "analysis/series/pace.h"
#include "measure/provenance/debug_packages.h"
#include "measure/result/breakdown.h"
#include "measure/result/garbage.h"
#include "measure/result/holders.h"
#include "measure/result/job.h"
#include "measure/result/peak.h"
#include "measure/result/probes.h"
#include "measure/result/ranks.h"
#include "measure/result/remarks.h"
#include "measure/result/resident.h"
#include "measure/result/sites.h"
#include "record/breakdown_format.h"
#include "support/units.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

/* The rank that kept the most may not be the one that could hide the most. */
static struct metric with_highest_floor(struct metric worst, const struct measurement *measurement)
{
    for (size_t i = 0; verdict_passes(worst.judgement.verdict) && i < measurement->launch_count;
         i++) {
        const struct launch *launch = measurement->launches[i];
        for (size_t j = 0; j < launch->rank_count; j++) {
            const struct metric *other = rank_metric(&launch->ranks[j], worst.name);
            if (other && other->judgement.floor > worst.judgement.floor) {
                worst.judgement.floor = worst.judgement.slope_high = other->judgement.floor;
                worst.refinement.offset_slope = other->refinement.offset_slope;
            }
        }
    }
    return worst;
}

static void add_metric(struct result *result, const struct measurement *measurement,
                       const char *name)
{
    const struct metric_tally tally = measurement_tally(measurement, name);
    const struct metric *worst = tally.worst->metric;
    const struct rank *rank = &tally.launch->ranks[tally.worst->rank_index];
    const struct metric stated = with_highest_floor(*worst, measurement);
    struct result_metric *metric = LIST_PUSH(result->metrics);

    *metric = judged_metric(name, &stated.judgement, &result->x, 1);
    if (stated.refinement.offset_slope > 0)
        metric->offset_slope = known(axis_rate(&result->x, stated.refinement.offset_slope));
    metric->rank = known(rank->number);
    metric->of_node = worst->is_of_node;
    if (result->options.is_job && !worst->is_of_node)
        FOR_EACH (time, metric->rose) /* from the job's start, like its stages */
            *time = round_measured(*time + axis_position(&result->x, (double)rank->starts_at));
    if (rank->worker_of)
        metric->worker = pool_printf("%s (process %d)", rank->program, rank->pid);
    metric->unit = unit_name(worst->unit);
    metric->gated = answer(worst->gated);
    metric->growing_ranks = known((double)tally.growing_ranks);
    metric->growing_launches = known((double)tally.growing_launches);
    if (metric->verdict == VERDICT_INCONCLUSIVE)
        metric->advice = remarks_advice(measurement, &result->options, worst);
    metric->series = judged_series(&tally.worst->series, &result->x, 1);
    if (metric_has_breakdown(worst->series))
        result_add_breakdown(metric, &tally, &result->x);
}

/* The heap always, so that every phase is listed; other metrics where they changed. */
static void add_phase(struct result *result, const struct rank *rank, size_t index)
{
    const struct phase *phase = &rank->phases[index];

    for (const struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++)
        if (metric->series == METRIC_HEAP || metric->phase_changes[index] != 0)
            *LIST_PUSH(result->phases) = (struct result_phase){
                .name = phase->name,
                .rank = rank->number,
                .metric = metric->name,
                .change = (double)metric->phase_changes[index],
                .visits = known((double)phase->visits),
                .in_loop = phase->in_loop,
                .estimated = phase->estimated && metric_is_surveyed(metric),
            };
}

static void add_rank(struct result *result, const struct rank *rank)
{
    struct result_rank *added = LIST_PUSH(result->ranks);

    *added = (struct result_rank){rank->number, rank_verdict(rank), (double)rank->iterations,
                                  rank->host,   rank->program,      .pid = rank->pid};
    added->worker_of = rank->worker_of;
    for (size_t i = 0; i < rank->metric_count; i++)
        *LIST_PUSH(added->metrics) =
            judged_metric(rank->metrics[i].name, &rank->metrics[i].judgement, &result->x, 1);
    for (size_t i = 0; i < rank->phase_count; i++)
        add_phase(result, rank, i);
}

static struct result_time time_of(const struct launch *launch)
{
    const struct sample *end = &launch->clock.last;
    double loop = (double)end->value * 1e-9, early, late;
    struct result_time time = {launch->seconds, end->iteration ? loop / (double)end->iteration : 0,
                               .rising = pace_slows_down(&launch->clock, &early, &late)};

    if (time.rising) {
        time.early = known(early);
        time.late = known(late);
    }
    return time;
}

static struct result_environment environment_of(const struct measurement *measurement,
                                                const struct launch *launch)
{
    struct utsname *system = pool_alloc(sizeof *system);

    uname(system);
    return (struct result_environment){.memslope = MEMSLOPE_VERSION,
                                       .ranks = launch->world_size,
                                       .launcher = measurement->launcher,
                                       .kernel = system->release,
                                       .machine = system->machine,
                                       .glibc = gnu_get_libc_version()};
}

static void add_launches(struct result *result, const struct measurement *measurement)
{
    const struct launch *launch = measurement_worst_launch(measurement);

    result->reason = launch->reason;
    result->failed_pass = (double)launch->failed_pass;
    result->iterations = (double)launch->iterations;
    if (launch->by_calls && launch->count_use == COUNT_TAKEN)
        result->count = (double)launch_count_to_repeat(launch);
    if (result->x.unit)
        result->x.length = known(axis_position(&result->x, result->iterations));
    result->launches = (struct result_launch_counts){
        (int)measurement->launch_count, (int)measurement_growing_launches(measurement)};
    result->environment = environment_of(measurement, launch);
    result->search = measurement->search;
    result->time = time_of(launch);
    FOR_EACH (library, launch->libraries)
        *LIST_PUSH(result->libraries) = *library;
    for (size_t i = 0; i < launch->rank_count; i++)
        add_rank(result, &launch->ranks[i]);
    result_add_rank_summaries(result, launch);
}

struct result *result_from_measurement(const struct measurement *measurement,
                                       const struct measure_options *options)
{
    struct result *result = result_new(launch_conclusion(measurement_worst_launch(measurement)));
    const struct texts names = measurement_metric_names(measurement);

    result->x = axis_of_run(options);
    result->command = options->command;
    result->options = *options;
    result->notes = remarks_notes(measurement, options);
    add_launches(result, measurement);
    FOR_EACH (name, names)
        add_metric(result, measurement, *name);
    result_add_sites(result, measurement);
    result_explain_rss(result, measurement);
    result_add_looks(result, measurement);
    if (options->is_job)
        result_add_job(result, measurement_worst_launch(measurement));
    result_add_peak(result, measurement_worst_launch(measurement));

    /* These read what a report would. */
    result_finish(result);
    result_add_blame(result, measurement);
    if (options->is_job && !measurement_worst_launch(measurement)->is_running)
        debug_packages_add(result, attribution_symbols(measurement->attribution));
    result_add_garbage(result, measurement);
    result_finish(result);
    return result;
}
