#include "analysis/series/surge.h"

#include <math.h>

/* The rise is that over the second half of the run, where start-up is over. */
static const double LEAST_RISE = 16 << 20;  /* bytes: no job dies of less */
static const double LEAST_COUNT = 64;       /* threads or descriptors */
static const double LEAST_SHARE = 1.0 / 64; /* of a cap that was passed; noise can tip it over */
static const double STEEP = 2;              /* times that half's mean rate */
static const double SLIGHT = 0.25;          /* of the rise */
enum { FEWEST_STEPS = 3 };                  /* fewer may be a buffer that was about to be freed */

/* Between two of a series' samples. */
struct climb {
    uint32_t start, end;
    uint32_t steps; /* that are steep */
    double steepest, largest_fall;
};

/* The last sample is seldom its bucket's lowest, and then follows the points. */
static struct sample sample_at(const struct sketch *series, uint32_t index)
{
    return index < series->count ? series->points[index] : series->last;
}

static double rise_between(const struct sketch *series, uint32_t first, uint32_t last)
{
    return (double)sample_at(series, last).value - (double)sample_at(series, first).value;
}

static double rate_between(const struct sketch *series, uint32_t first, uint32_t last)
{
    return rise_between(series, first, last) /
           (double)(sample_at(series, last).iteration - sample_at(series, first).iteration);
}

static uint32_t find_middle(const struct sketch *series)
{
    uint32_t middle = 0;

    while (sample_at(series, middle + 1).iteration <= series->last.iteration / 2)
        middle++;
    return middle;
}

/* From where the series takes off, after the middle, to its end. */
static struct climb find_climb(const struct sketch *series, uint32_t middle, uint32_t end)
{
    const double slight = SLIGHT * rise_between(series, middle, end);
    const double steep = STEEP * rate_between(series, middle, end);
    struct climb climb = {.start = middle, .end = end};

    while (rise_between(series, middle, climb.start + 1) <= slight)
        climb.start++;
    while (climb.start > middle && rate_between(series, climb.start - 1, climb.start) > steep)
        climb.start--;
    for (uint32_t i = climb.start; i < end; i++) {
        climb.steps += rate_between(series, i, i + 1) > steep;
        climb.steepest = fmax(climb.steepest, rate_between(series, i, i + 1));
    }
    for (uint32_t i = 0; i < end; i++)
        climb.largest_fall = fmax(climb.largest_fall, -rise_between(series, i, i + 1));
    return climb;
}

static int64_t find_surge(const struct sketch *series, double least_rise, bool passed_cap,
                          struct judgement *judgement)
{
    const uint32_t middle = find_middle(series);
    const uint32_t end =
        series->count - (series->points[series->count - 1].iteration == series->last.iteration);
    const double rise = rise_between(series, middle, end);

    if (rise <= least_rise || (judgement->verdict == VERDICT_GROWING &&
                               judgement->slope * (double)series->last.iteration > rise))
        return 0;

    const struct climb climb = find_climb(series, middle, end);
    const bool is_unbroken = climb.steps == end - climb.start;
    const double overall = rate_between(series, climb.start, end);
    /* A bucket can hold many steps, and the tracker stops no loop for a single one. */
    if (overall <= STEEP * rate_between(series, middle, end) ||
        (climb.steps < FEWEST_STEPS && !(passed_cap && is_unbroken)) ||
        (!passed_cap && climb.largest_fall > SLIGHT * rise))
        return 0;

    /* It began at some point within its first step, which therefore understates an even climb. */
    const double slope = is_unbroken && climb.steps > 1
                             ? fmax(overall, rate_between(series, climb.start + 1, end))
                             : overall;
    *judgement = (struct judgement){
        .verdict = VERDICT_GROWING,
        .retained = judgement->retained,
        .peak = judgement->peak,
        .slope = slope,
        .slope_low = overall,
        .slope_high = fmax(climb.steepest, slope),
        .shape = SHAPE_ACCELERATING,
    };
    return sample_at(series, climb.start).iteration;
}

int64_t surge_judge(const struct sketch *series, int64_t cap, struct judgement *judgement)
{
    if (series->count < 2)
        return 0;

    const bool passed_cap =
        cap > 0 && (double)series->last.value - (double)series->first.value > (double)cap;
    const int64_t onset = find_surge(series, passed_cap ? LEAST_SHARE * (double)cap : LEAST_RISE,
                                     passed_cap, judgement);
    if (passed_cap && verdict_passes(judgement->verdict))
        *judgement = (struct judgement){.verdict = VERDICT_INCONCLUSIVE,
                                        .doubt = DOUBT_ISOLATED_STEPS,
                                        .retained = judgement->retained,
                                        .peak = judgement->peak};
    return onset;
}

int64_t surge_judge_count(const struct sketch *series, bool passed_cap, struct judgement *judgement)
{
    return series->count < 2 ? 0 : find_surge(series, LEAST_COUNT, passed_cap, judgement);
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
    if (stacks->checkpoint_count == 0 || stacks->checkpoints[dropped] > onset)
        return;

    stacks->checkpoint_count -= dropped;
    stacks->checkpoints[0] = 1;
    for (size_t i = 1; i < stacks->checkpoint_count; i++)
        stacks->checkpoints[i] = stacks->checkpoints[i + dropped] - onset + 1;
    for (size_t i = 0; i < stacks->stack_count; i++)
        drop_checkpoints(&stacks->stacks[i], dropped);
}
