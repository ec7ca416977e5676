#include "analysis/surge.h"

#include <math.h>

static const double LEAST_RISE = 16 << 20; /* bytes: no job dies of less */
static const double STEEP = 2;             /* times the whole run's mean rate */
static const double DWARFS = 4;            /* times the highest level before it */
enum { FEWEST_STEPS = 3 };                 /* fewer may be a buffer that was about to be freed */

/* The last sample is seldom its bucket's lowest, and then follows the points. */
static struct sample sample_at(const struct sketch *series, uint32_t index)
{
    return index < series->count ? series->points[index] : series->last;
}

static double rate_between(struct sample from, struct sample to)
{
    return ((double)to.value - (double)from.value) / (double)(to.iteration - from.iteration);
}

static double rise_at(const struct sketch *series, struct sample sample)
{
    return (double)sample.value - (double)series->first.value;
}

static double highest_rise_until(const struct sketch *series, uint32_t end)
{
    double highest = 0;

    for (uint32_t i = 0; i <= end; i++)
        highest = fmax(highest, rise_at(series, series->points[i]));
    return highest;
}

int64_t surge_judge(const struct sketch *series, bool was_stopped, struct judgement *judgement)
{
    const struct sample last = series->last;
    const double rise = rise_at(series, last);

    if (series->count < 2 || rise < LEAST_RISE || judgement->within_capacity ||
        (judgement->verdict == VERDICT_GROWING &&
         judgement->slope * (double)last.iteration > rise / 2))
        return 0;

    const double steep = STEEP * rise / (double)last.iteration;
    const uint32_t end =
        series->count - (series->points[series->count - 1].iteration == last.iteration);
    uint32_t start = end;
    double steepest = 0;
    for (; start > 0; start--) {
        const double rate = rate_between(sample_at(series, start - 1), sample_at(series, start));
        if (rate <= steep)
            break;
        steepest = fmax(steepest, rate);
    }
    /* The tracker saw every tick, and stops no loop for a single step. */
    if (end - start < (was_stopped ? 1 : FEWEST_STEPS) ||
        DWARFS * highest_rise_until(series, start) > rise)
        return 0;

    /* The surge began at some point within its first step. */
    const double overall = rate_between(sample_at(series, start), last);
    const double slope =
        end - start > 1 ? rate_between(sample_at(series, start + 1), last) : overall;
    *judgement = (struct judgement){
        .verdict = VERDICT_GROWING,
        .retained = judgement->retained,
        .peak = judgement->peak,
        .slope = slope,
        .slope_low = fmin(overall, slope),
        .slope_high = fmax(steepest, slope),
        .shape = SHAPE_ACCELERATING,
    };
    return sample_at(series, start).iteration;
}

static void drop_checkpoints(struct stack *stack, size_t dropped)
{
    size_t kept = 0;

    for (size_t i = 0; i < stack->change_count; i++) {
        const struct stack_change change = stack->changes[i];
        if (change.checkpoint <= dropped)
            kept = 0; /* all of these are changes at the first, and the last of them stands */
        stack->changes[kept++] = (struct stack_change){
            change.checkpoint > dropped ? change.checkpoint - dropped : 0, change.level};
    }
    stack->change_count = kept;
}

void surge_cut_stacks(struct stack_record *stacks, int64_t onset)
{
    size_t dropped = 0;

    while (dropped + 1 < stacks->checkpoint_count && stacks->checkpoints[dropped + 1] <= onset)
        dropped++;
    if (dropped == 0)
        return;

    const int64_t shift = stacks->checkpoints[dropped] - 1;
    stacks->checkpoint_count -= dropped;
    for (size_t i = 0; i < stacks->checkpoint_count; i++)
        stacks->checkpoints[i] = stacks->checkpoints[i + dropped] - shift;
    for (size_t i = 0; i < stacks->stack_count; i++)
        drop_checkpoints(&stacks->stacks[i], dropped);
}
