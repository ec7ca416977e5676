#include "measure/result/stages.h"

#include "analysis/series/stages.h"
#include "analysis/series/surge.h"
#include "measure/job/totals.h"
#include "measure/result/frames.h"
#include "model/result_job.h"

#include <stdlib.h>
#include <string.h>

/* Start-up changes thousands of stacks, and naming them all would take seconds. */
enum { MOST_STACKS_TRACED = 64, MOST_RANKS_READ = 8 };

static const double CLOSING_SHARE = 0.85; /* of the job: a stage that ends later is its last work */
static const double TRACED_SHARE = 0.2; /* of a stage's rise: a smaller site does not explain it */

/* The heap shows a stage's gain even where the allocator reuses or keeps the pages. */
static enum builtin_metric metric_to_follow(const struct launch *launch)
{
    const double heap = (double)launch->node->heap.peak;
    const double resident = (double)launch->node->resident.peak;
    const struct worst_metric *rss = launch_metric(launch, builtin_metric_name(METRIC_RSS));
    const struct worst_metric *own = launch_metric(launch, builtin_metric_name(METRIC_HEAP));
    const bool heap_grows = own && own->metric->judgement.verdict == VERDICT_GROWING;

    if (rss && rss->metric->judgement.verdict == VERDICT_GROWING && !heap_grows)
        return METRIC_RSS;
    return heap_grows || (heap >= resident / 2 && heap <= 2 * resident) ? METRIC_HEAP : METRIC_RSS;
}

/* Garbage, caches and workers that are replaced all rise and fall. */
static bool is_explained(const struct launch *launch)
{
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        const enum course course = rank->metrics[METRIC_HEAP].judgement.course;
        if (course == COURSE_SAWTOOTH || course == COURSE_EXCUSED || rank->runtime ||
            (course == COURSE_ENDED && rank->worker_of))
            return true;
    }
    return false;
}

static enum verdict verdict_of(const struct launch *launch, const struct stage *stage, int64_t from,
                               int64_t to)
{
    const int64_t overlap =
        (stage->to < to ? stage->to : to) - (stage->from > from ? stage->from : from);
    const double end = CLOSING_SHARE * (double)launch->node->resident.last.iteration;

    /* The job's own verdict has weighed a rise that lasts to its end. */
    if (stage->kind == STAGE_CLIMBS && (double)stage->to < end && !is_explained(launch))
        return VERDICT_GROWING;
    /* Start-up may run on into the growth, at a like pace. */
    if (stage->kind == STAGE_FILLS && stage->from == 0 && 3 * stage->to < to)
        return VERDICT_BOUNDED;
    if (stage->slope > 0 && 2 * overlap > stage->to - stage->from)
        return launch_verdict(launch);
    return stage->kind == STAGE_LEVEL || stage->kind == STAGE_FALLS ? VERDICT_FLAT
                                                                    : VERDICT_BOUNDED;
}

static int largest_gain_first(const void *left, const void *right)
{
    const struct stack *a = *(const struct stack *const *)left;
    const struct stack *b = *(const struct stack *const *)right;
    const int64_t gain_a = a->last - a->before, gain_b = b->last - b->before;

    return (gain_a < gain_b) - (gain_a > gain_b);
}

/* Of stacks that have been cut to a stage. Replaces `top` if it finds a steeper one. */
static void find_site(const struct result *result, const struct launch *launch,
                      struct site_origin origin, const struct result_site **top)
{
    struct stack_set set =
        attribution_stacks(launch->attribution, origin.stacks, origin.metric, NULL);
    struct result_sites named = {0};

    if (set.count > 0)
        qsort(set.stacks, set.count, sizeof(struct stack *), largest_gain_first);
    set.count = set.count < MOST_STACKS_TRACED ? set.count : MOST_STACKS_TRACED;

    const double slope = set.count > 0 ? stack_set_movement(&set, WARM_UP).slope : 0;
    if (slope > 0 && (!*top || axis_rate(&result->x, slope) > (*top)->slope)) {
        struct site_list sites = sites_find(&set, slope, &VERDICT_EXACT_BYTES,
                                            attribution_tracer(launch->attribution, true));
        frames_add_sites(&named, &sites, origin);
        sites_free(&sites);
    }
    if (named.count > 0 && (!*top || named.items[0].slope > (*top)->slope))
        *top = named.items;
    free(set.stacks);
}

static void search_rank(const struct result *result, const struct launch *launch,
                        const struct rank *rank, const struct stage *stage,
                        const struct result_site **top)
{
    struct rank cut = *rank;
    struct stack_record stacks;

    /* A stage's last moments may be those of the fall that ends it. */
    cut.stacks_end = stage->to - (stage->to - stage->from) / 8 - rank->starts_at;
    if (attribution_read(launch->attribution, &cut, &stacks) != 0)
        return;
    if (stage->from > rank->starts_at)
        surge_cut_stacks(&stacks, stage->from - rank->starts_at);
    for (enum builtin_metric metric = METRIC_HEAP; metric <= METRIC_MAPPED; metric++)
        if (stacks.checkpoint_count > 1 && (metric == METRIC_HEAP || !*top))
            find_site(result, launch,
                      (struct site_origin){&stacks, &result->x, builtin_metric_name(metric),
                                           rank->number, NULL},
                      top);
    stack_record_free(&stacks);
}

static bool works_in(const struct rank *rank, const struct stage *stage, const char *host)
{
    const int64_t middle = stage->from + (stage->to - stage->from) / 2;

    return rank->starts_at < middle && rank->starts_at + rank->iterations > middle &&
           strcmp(rank->host, host) == 0;
}

static const struct result_site *site_of(const struct result *result, const struct launch *launch,
                                         const struct stage *stage)
{
    const struct worst_metric *heap = launch_metric(launch, builtin_metric_name(METRIC_HEAP));
    const struct result_site *top = NULL;
    size_t read = 0;

    for (size_t i = 0; i < launch->rank_count; i++)
        if (works_in(&launch->ranks[i], stage, launch->node->host) &&
            (read++ < MOST_RANKS_READ || i == heap->rank_index))
            search_rank(result, launch, &launch->ranks[i], stage, &top);
    return top && top->slope * (double)read >= TRACED_SHARE * axis_rate(&result->x, stage->slope)
               ? top
               : NULL;
}

void result_add_stages(struct result *result, const struct launch *launch, int64_t from, int64_t to)
{
    const struct node_totals *node = launch->node;
    const enum builtin_metric metric = metric_to_follow(launch);
    const struct course_scale scale = course_scale_of(
        metric == METRIC_HEAP ? COURSE_OF_BYTES : COURSE_OF_PAGES, result->options.tick_every);
    const struct stages stages =
        stages_find(metric == METRIC_HEAP ? &node->heap : &node->resident, &scale);

    for (const struct stage *stage = stages.items; stage < stages.items + stages.count; stage++) {
        const enum verdict verdict = verdict_of(launch, stage, from, to);

        *LIST_PUSH(result->stages) = (struct result_stage){
            .from = axis_position(&result->x, (double)stage->from),
            .to = axis_position(&result->x, (double)stage->to),
            .verdict = verdict,
            .metric = builtin_metric_name(metric),
            .slope = axis_rate(&result->x, stage->slope),
            .level = stage->level,
            .site = verdict != VERDICT_FLAT && !result->options.no_stacks
                        ? site_of(result, launch, stage)
                        : NULL,
        };
    }
}
