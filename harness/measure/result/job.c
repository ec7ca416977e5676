#include "measure/result/job.h"

#include "analysis/series/course.h"
#include "analysis/series/floors.h"
#include "analysis/series/judged.h"
#include "measure/job/limits.h"
#include "measure/job/nodes.h"
#include "measure/result/stages.h"
#include "model/result_job.h"
#include "model/runtimes.h"
#include "support/units.h"

#include <string.h>

/* If less of the growth is resident, it is reusing free pages or has yet to be touched. */
static const double LEAST_TOUCHED = 0.1;

/* What does not pass on the node, in the job's ticks. */
struct growth {
    double slope; /* summed over its processes */
    int64_t from, to;
};

static void add_growth(struct growth *growth, const struct rank *rank, double *steepest)
{
    growth->slope += rank_memory_slope(rank);
    for (const struct metric *metric = rank->metrics; metric < rank->metrics + BUILTIN_METRICS;
         metric++) {
        const struct judgement *judgement = &metric->judgement;
        const int64_t start = metric->is_of_node ? 0 : rank->starts_at;

        if (metric->unit != UNIT_BYTES || !metric->gated || verdict_passes(judgement->verdict) ||
            judgement->slope <= *steepest)
            continue;
        *steepest = judgement->slope;
        growth->from = start + (judgement->to ? judgement->from : metric->surge_onset);
        growth->to = start + (judgement->to ? judgement->to : rank->iterations);
    }
}

static struct growth growth_on(const struct launch *launch, const struct node_totals *node)
{
    struct growth growth = {0};
    double steepest = 0;

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++)
        if (strcmp(rank->host, node->host) == 0)
            add_growth(&growth, rank, &steepest);
    return growth;
}

/* The limit is on resident memory, so that is the line to follow. */
static void follow_growth(struct result_forecast *forecast, const struct result_axis *axis,
                          const struct sketch *resident, struct growth growth)
{
    struct floors floors;

    floors_from_sketch(&floors, resident);

    /* The very end of a rise may already be part of the fall. */
    int last = floors_span_of(&floors, growth.to);
    while (last > 0 && floors.value[last - 1] > floors.value[last])
        last--;

    const double slope = floors_rate(&floors, floors_span_of(&floors, growth.from), last).slope;
    forecast->slope = axis_rate(axis, slope >= LEAST_TOUCHED * growth.slope ? slope : growth.slope);
    forecast->used = floors.value[last];
    forecast->at = axis_position(axis, floors.time[last]);
}

static double time_to_reach(const struct result_forecast *forecast, const struct result_axis *axis,
                            const struct sketch *resident)
{
    const struct sample *point = resident->points;

    if (forecast->used < forecast->limit)
        return round_measured(forecast->at + (forecast->limit - forecast->used) / forecast->slope);
    while ((double)point->value < forecast->limit)
        point++;
    return axis_position(axis, (double)point->iteration);
}

/* A job that has ended has let go of its memory, so this is the usual level of its last part. */
static double working_level(const struct sketch *resident)
{
    enum { LAST_PART = FLOOR_SPANS / 4 };
    struct floors floors;

    floors_from_sketch(&floors, resident);
    sort_few(floors.value + FLOOR_SPANS - LAST_PART, LAST_PART);
    return fmax(floors.value[FLOOR_SPANS - LAST_PART / 4], (double)resident->last.value);
}

static struct result_forecast *forecast_of(const struct result *result, const struct launch *launch,
                                           struct growth growth)
{
    const struct sketch *resident = &launch->node->resident;
    const struct memory_limit limit = limits_memory(&result->options);
    struct result_forecast *forecast =
        POOL_NEW(struct result_forecast, limit.bytes, limit.origin,
                 launch->is_running ? (double)resident->last.value : working_level(resident),
                 axis_position(&result->x, (double)resident->last.iteration),
                 .wall_time = limits_wall_time(&result->options, launch->seconds));

    if (growth.slope > 0)
        follow_growth(forecast, &result->x, resident, growth);
    if (forecast->slope > 0 && forecast->limit > 0)
        forecast->seconds = known(time_to_reach(forecast, &result->x, resident));
    return forecast;
}

/* The total counts each process, and the heap shows less than a page. */
static double most_growth(const struct launch *launch, double period)
{
    const struct course_scale scale = course_scale_of(COURSE_OF_PAGES, period);
    struct judgement total = course_judge(&launch->node->resident, &scale);

    if (!verdict_passes(total.verdict) || launch->workers.ended_growing > 0)
        total = course_judge(&launch->node->unexplained, &scale);

    double most = verdict_passes(total.verdict) ? total.floor : total.slope;
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++)
        if (rank->metrics[METRIC_HEAP].gated &&
            rank->metrics[METRIC_HEAP].judgement.course != COURSE_ENDED)
            most = fmax(most, rank->metrics[METRIC_HEAP].judgement.floor);
    return most;
}

static void note_runtime(struct result *result, const struct launch *launch)
{
    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct runtime_spec *runtime = launch->ranks[i].runtime;
        if (!runtime)
            continue;
        texts_add(&result->notes,
                  "The job runs %s, which keeps its objects in a heap that it has reserved. That "
                  "hides them: only the pages that it touches show, garbage and all, and a leak "
                  "can fill those unseen. %s.",
                  runtime->title, runtime->advice);
        return;
    }
}

/* Of the process that matters most: by its growth, and then by its life. */
static const char *regular_call_of(const struct launch *launch)
{
    const struct rank *best = launch->ranks;

    for (const struct rank *rank = best; rank < launch->ranks + launch->rank_count; rank++) {
        const double steeper = rank_memory_slope(rank) - rank_memory_slope(best);
        if (steeper > 0 || (steeper == 0 && rank->iterations > best->iterations))
            best = rank;
    }
    return launch->rank_count > 0 ? best->regular_call : NULL;
}

void result_add_job(struct result *result, const struct launch *launch)
{
    const struct node_totals *node = launch->node;
    struct result_job *job = pool_alloc(sizeof *job);

    result->job = job;
    LIST_BEGIN(result->stages);
    if (!node || node->resident.count == 0)
        return;

    const struct growth growth = growth_on(launch, node);
    job->host = node->host;
    job->tick_on = regular_call_of(launch);
    job->processes = node->processes;
    job->memory = judged_series(&node->resident, &result->x, 1);
    if (verdict_passes(launch_verdict(launch)))
        job->at_most =
            known(axis_rate(&result->x, most_growth(launch, result->options.tick_every)));
    result->x.length = known(axis_position(&result->x, (double)node->resident.last.iteration));
    result->forecast = forecast_of(result, launch, growth);
    result_add_stages(result, launch, growth.from, growth.to);
    note_runtime(result, launch);
}
