#include "measure/job/nodes.h"

#include "analysis/series/course.h"
#include "analysis/series/floors.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the job. Processes that start one after another for less than these may be, or are, start-up.
 */
static const double PILING_SHARE = 2.0 / 3, STARTING_SHARE = 0.5;

static double failing_slope(const struct metric *metric)
{
    return metric->gated && !verdict_passes(metric->judgement.verdict) ? metric->judgement.slope
                                                                       : 0;
}

double rank_memory_slope(const struct rank *rank)
{
    double allocated = 0;

    for (enum builtin_metric metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        allocated += failing_slope(&rank->metrics[metric]);
    return fmax(allocated, failing_slope(&rank->metrics[METRIC_RSS]));
}

/* The verdict is of a plain sum, which has a shared page once for each process that holds it. */
static void count_pages_once(struct judgement *total, const struct sketch *resident)
{
    const double rise = (double)resident->peak - course_level_at(resident, total->from);
    const double mean = rise / (double)(total->to - total->from);
    struct floors floors;

    floors_from_sketch(&floors, resident);

    const struct floor_rate rate = floors_rate(&floors, floors_span_of(&floors, total->from),
                                               floors_span_of(&floors, total->to));
    const double slope = rate.slope > 0 ? fmin(rate.slope, mean) : mean;
    if (slope > 0 && slope < total->slope) {
        total->slope = slope;
        total->slope_low = fmin(rate.low, slope);
        total->slope_high = fmax(rate.high, slope);
    }
    judgement_set_amounts(total, resident);
}

/* Its first process answers for it, since that has started the others or stands beside them. */
static void judge_total(struct launch *launch, const struct node_totals *node, struct rank *first,
                        double period)
{
    const struct course_scale scale = course_scale_of(COURSE_OF_PAGES, period);
    struct judgement total = course_judge(&node->unexplained, &scale);
    struct metric *rss = &first->metrics[METRIC_RSS];
    struct worst_metric *worst = launch_metric(launch, rss->name);

    const double share =
        (double)(total.to - total.from) / fmax(1, (double)node->resident.last.iteration);
    if (verdict_passes(total.verdict) || !rss->gated || share < STARTING_SHARE)
        return;
    if (total.verdict == VERDICT_GROWING && share < PILING_SHARE) {
        total.verdict = VERDICT_INCONCLUSIVE;
        total.doubt = DOUBT_ISOLATED_STEPS;
    }
    count_pages_once(&total, &node->resident);
    rss->judgement = total;
    rss->is_of_node = true;
    first->resident.cause = RSS_UNSTATED;
    if (worst->metric == rss || metric_is_worse(rss, worst->metric))
        *worst = (struct worst_metric){rss, (size_t)(first - launch->ranks), node->resident,
                                       .growing_ranks = worst->growing_ranks + 1};
}

/* How fast the node fills. */
static double judge_node(struct launch *launch, const struct node_totals *node, double period)
{
    struct rank *first = NULL;
    double slope = 0;
    bool grows = false;

    for (struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++) {
        if (strcmp(rank->host, node->host) != 0)
            continue;
        first = first ? first : rank;
        slope += rank_memory_slope(rank);
        grows |= rank_memory_slope(rank) > 0 && rank_verdict(rank) == VERDICT_GROWING;
    }
    if (!first || grows || node->processes < 2)
        return slope;
    judge_total(launch, node, first, period);
    return fmax(slope, rank_memory_slope(first));
}

void nodes_judge(struct launch *launch, const struct totals *totals, double period)
{
    struct node_totals *node = xmalloc(sizeof *node);
    double steepest = 0;

    for (size_t i = 0; i < totals_node_count(totals); i++) {
        totals_of_node(totals, i, node);

        const double slope = judge_node(launch, node, period);
        if (node->processes == 0 ||
            (launch->node &&
             (slope < steepest ||
              (slope == steepest && node->resident.peak <= launch->node->resident.peak))))
            continue;
        if (!launch->node)
            launch->node = xmalloc(sizeof *node);
        *launch->node = *node;
        steepest = slope;
    }
    free(node);
}
