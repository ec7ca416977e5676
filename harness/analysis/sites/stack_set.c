#include "analysis/sites/stack_set.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * Significance is a net change over what a random walk of the same steps would give. Thousands of
 * stacks are tried, so one must reach 5: a chance of 3 in 10 million. Stacks that were picked for
 * moving one way add up to a wider spread than that, and need 10 as a group.
 */
static const double SIGNIFICANT = 5, SIGNIFICANT_AS_GROUP = 10;

static const double STEADY_RATIO = 4; /* of the net change to the largest setback */

/* A leak whose stack also has a little churn: no random walk goes so straight for so long. */
static const double STRAIGHT_RATIO = 16;
enum { STRAIGHT_CHANGES = 100 };

/* A table's last steps, each this much larger than the one before: 1.5 is the usual least. */
enum { TABLE_STEPS = 3 };
static const double TABLE_FACTOR = 1.2;
static const double BEFORE_STEP = 0.5; /* of the iteration of its last step */

static const double EXACT = 0.01, PRECISE = 0.1; /* intervals, as fractions of the slope */

void stack_set_add(struct stack_set *set, const struct stack *stack)
{
    set->stacks = array_extend(set->stacks, set->count, sizeof(const struct stack *));
    set->stacks[set->count++] = stack;
}

struct stack_set stack_set_of_metric(const struct stack_record *record, const char *metric)
{
    struct stack_set set = {.record = record};

    for (size_t i = 0; i < record->stack_count; i++)
        if (strcmp(record->stacks[i].metric, metric) == 0)
            stack_set_add(&set, &record->stacks[i]);
    return set;
}

/* Adds up differences, so that the time follows the number of changes. */
int64_t *stack_set_levels(const struct stack_set *set, int64_t *before)
{
    int64_t *levels = xcalloc(set->record->checkpoint_count, sizeof *levels);

    *before = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        int64_t level = stack->before;
        *before += level;
        for (size_t j = 0; j < stack->change_count; j++) {
            levels[stack->changes[j].checkpoint] += stack->changes[j].level - level;
            level = stack->changes[j].level;
        }
    }
    for (size_t i = 0; i < set->record->checkpoint_count; i++)
        levels[i] += i ? levels[i - 1] : *before;
    return levels;
}

void stack_set_sketch(const struct stack_set *set, struct sketch *sum)
{
    int64_t before, *levels = stack_set_levels(set, &before);

    sketch_start(sum, before);
    for (size_t i = 0; i < set->record->checkpoint_count; i++)
        sketch_add(sum, set->record->checkpoints[i], levels[i]);
    free(levels);
}

void stack_set_subtract(const struct stack_set *set, struct sketch *total)
{
    const struct stack_record *record = set->record;
    const struct sketch whole = *total;
    int64_t before, *levels = stack_set_levels(set, &before);
    size_t at = 0;

    sketch_start(total, whole.before - before);
    for (size_t i = 0; i <= whole.count; i++) {
        const struct sample point = i < whole.count ? whole.points[i] : whole.last;
        while (at < record->checkpoint_count && record->checkpoints[at] < point.iteration)
            at++;
        if (at < record->checkpoint_count && record->checkpoints[at] == point.iteration)
            sketch_add(total, point.iteration, point.value - levels[at++]);
    }
    free(levels);
}

/* The last at or before a time, else the first. */
static int64_t checkpoint_at(const struct stack_record *record, double time)
{
    size_t low = 0, high = record->checkpoint_count;

    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (record->checkpoints[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return record->checkpoints[low];
}

struct movement stack_movement(const struct stack_record *record, const struct stack *stack,
                               double from)
{
    struct movement movement = {0};
    if (stack->change_count == 0)
        return movement;

    const int64_t *checkpoints = record->checkpoints;
    const int64_t end = checkpoints[record->checkpoint_count - 1];
    const double start = checkpoint_at(record, from * end);
    double level = stack->before, high = 0, low = 0, largest_fall = 0, largest_rise = 0;

    for (size_t i = 0; i < stack->change_count; i++) {
        const struct stack_change *change = &stack->changes[i];
        const double step = change->level - level;
        level = change->level;
        if (checkpoints[change->checkpoint] <= start || step == 0)
            continue;
        movement.changes++;
        movement.squares += step * step;
        movement.net += step;
        high = fmax(high, movement.net);
        low = fmin(low, movement.net);
        largest_fall = fmax(largest_fall, high - movement.net);
        largest_rise = fmax(largest_rise, movement.net - low);
    }
    movement.setback = movement.net > 0 ? largest_fall : largest_rise;
    movement.slope = movement.changes ? movement.net / (end - start) : 0;
    return movement;
}

struct movement stack_set_movement(const struct stack_set *set, double from)
{
    struct stack sum = {.change_count = set->record->checkpoint_count};
    int64_t *levels = stack_set_levels(set, &sum.before);

    sum.changes = xcalloc(sum.change_count, sizeof *sum.changes);
    for (size_t i = 0; i < sum.change_count; i++)
        sum.changes[i] = (struct stack_change){i, levels[i]};
    struct movement movement = stack_movement(set->record, &sum, from);
    free(sum.changes);
    free(levels);
    return movement;
}

bool movement_is_steady(struct movement movement)
{
    return fabs(movement.net) > STEADY_RATIO * movement.setback;
}

static double significance(struct movement movement)
{
    return movement.changes ? movement.net / sqrt(movement.squares) : 0;
}

bool movement_is_significant(struct movement movement)
{
    return fabs(significance(movement)) >= SIGNIFICANT;
}

static bool is_leak(struct movement movement)
{
    return significance(movement) >= SIGNIFICANT ||
           (movement.changes >= STRAIGHT_CHANGES &&
            movement.net > STRAIGHT_RATIO * movement.setback);
}

/* Whether a slope's interval is within this fraction of it. */
static bool growth_is_precise(const struct judgement *judgement, double fraction)
{
    return judgement->verdict == VERDICT_GROWING &&
           judgement->slope_high - judgement->slope_low <= 2 * fraction * judgement->slope;
}

static bool sharpening_may_help(const struct sketch *total, const struct verdict_options *options,
                                const struct judgement *judgement)
{
    const double fewest_steps = SIGNIFICANT * SIGNIFICANT;

    if (!verdict_passes(judgement->verdict))
        return !growth_is_precise(judgement, EXACT);
    return !judgement->within_capacity &&
           judgement->floor * total->last.iteration > fewest_steps * options->quantum;
}

/*
 * The stacks that rise beyond doubt. The others that move steadily join them if they make a trend
 * together: downwards where a cache's entries pass from one stack to another, upwards where one
 * leak is spread over many stacks.
 */
static struct stack_set find_suspects(const struct stack_set *set, struct stack_set *rest)
{
    struct stack_set suspects = {.record = set->record}, others = {.record = set->record};

    for (size_t i = 0; i < set->count; i++) {
        struct movement movement = stack_movement(set->record, set->stacks[i], WARM_UP);
        if (movement_is_steady(movement))
            stack_set_add(is_leak(movement) ? &suspects : &others, set->stacks[i]);
        else
            stack_set_add(rest, set->stacks[i]);
    }

    double drift = significance(stack_set_movement(&others, WARM_UP));
    bool joins = drift <= -SIGNIFICANT || drift >= SIGNIFICANT_AS_GROUP;
    for (size_t i = 0; i < others.count; i++)
        stack_set_add(joins ? &suspects : rest, others.stacks[i]);
    free(others.stacks);
    return suspects;
}

/* The distance between the highest and lowest of the floors of the last `span` iterations. */
static double floor_spread(const struct sketch *series, double span)
{
    enum { BLOCKS = 8 };
    const double start = series->last.iteration - span;
    double high = -INFINITY, low = INFINITY;
    uint32_t i = 0;

    while (i < series->count && series->points[i].iteration <= start)
        i++;
    for (int block = 1; block <= BLOCKS; block++) {
        double floor = INFINITY;
        for (; i < series->count && series->points[i].iteration <= start + span * block / BLOCKS;
             i++)
            floor = fmin(floor, series->points[i].value);
        if (isinf(floor))
            return INFINITY;
        high = fmax(high, floor);
        low = fmin(low, floor);
    }
    return high - low;
}

/* A leak would show in a total as still as this, so what one stack gains, others must be losing. */
static bool total_rules_out(const struct sketch *total, const struct judgement *judgement,
                            double slope)
{
    if (verdict_passes(judgement->verdict) && judgement->floor < slope)
        return true;
    for (int parts = 2; parts <= 4; parts *= 2) {
        double span = (double)total->last.iteration / parts;
        if (floor_spread(total, span) < slope * span / 2)
            return true;
    }
    return false;
}

/* A total that grows may have other causes too, and keeps its slope unless this is all of it. */
static bool explains(const struct judgement *leak, const struct judgement *total,
                     const struct stack_set *rest)
{
    const struct movement others = stack_set_movement(rest, WARM_UP);
    const double width = total->slope_high - total->slope_low;

    return leak->slope_high - leak->slope_low < width / 2 &&
           fabs(leak->slope - total->slope) <= width && !movement_is_steady(others);
}

static struct judgement judge_sum(const struct stack_set *set,
                                  const struct verdict_options *options)
{
    struct sketch series;

    stack_set_sketch(set, &series);
    return verdict_judge(&series, options);
}

/* A cache's own index doubles only while the cache fills, and a replacement while others empty. */
static bool moves_with_others(const struct stack_set *set, size_t index, double from)
{
    struct stack_set others = {.record = set->record};

    for (size_t i = 0; i < set->count; i++)
        if (i != index)
            stack_set_add(&others, set->stacks[i]);
    const struct movement movement = stack_set_movement(&others, from);
    free(others.stacks);
    return fabs(movement.net) > STEADY_RATIO / 2 * movement.setback;
}

/* Among thousands of stacks some take even steps by chance, but none takes ever larger ones. */
static bool doubles(const struct stack *stack)
{
    if (stack->change_count <= TABLE_STEPS)
        return false;

    const struct stack_change *change = &stack->changes[stack->change_count - TABLE_STEPS - 1];
    double previous = 0;
    for (int i = 0; i < TABLE_STEPS; i++) {
        const double step = change[i + 1].level - change[i].level;
        if (step <= TABLE_FACTOR * previous)
            return false;
        previous = step;
    }
    return true;
}

/* A table that doubles for ever takes too few steps to be significant, but they are on time. */
static bool is_table(const struct stack_set *set, size_t index,
                     const struct verdict_options *options, struct judgement *table)
{
    const struct stack_record *record = set->record;
    const struct stack *stack = set->stacks[index];
    if (!doubles(stack))
        return false;

    *table = judge_sum(&(struct stack_set){record, &stack, 1}, options);
    if (table->shape != SHAPE_STEPS || !growth_is_precise(table, PRECISE))
        return false;

    const double last_step =
        record->checkpoints[stack->changes[stack->change_count - 1].checkpoint];
    const double end = record->checkpoints[record->checkpoint_count - 1];
    return !moves_with_others(set, index, BEFORE_STEP * last_step / end);
}

static bool find_table(const struct stack_set *set, const struct verdict_options *options,
                       struct judgement *steepest)
{
    struct judgement table;
    bool found = false;

    for (size_t i = 0; i < set->count; i++) {
        if (is_table(set, i, options, &table) && (!found || table.slope > steepest->slope)) {
            *steepest = table;
            found = true;
        }
    }
    return found;
}

bool stack_set_sharpen(const struct stack_set *set, const struct sketch *total,
                       const struct verdict_options *options, struct judgement *judgement)
{
    if (!sharpening_may_help(total, options, judgement))
        return false;

    struct stack_set rest = {.record = set->record}, suspects = find_suspects(set, &rest);
    struct judgement leak = judge_sum(&suspects, options);
    bool found =
        growth_is_precise(&leak, PRECISE) &&
        (judgement->verdict == VERDICT_GROWING ? explains(&leak, judgement, &rest)
                                               : !total_rules_out(total, judgement, leak.slope));
    if (!found && judgement->verdict != VERDICT_GROWING)
        found = find_table(set, options, &leak);
    free(suspects.stacks);
    free(rest.stacks);
    if (!found)
        return false;

    leak.retained = judgement->retained;
    leak.peak = judgement->peak;
    *judgement = leak;
    return true;
}

struct judgement stack_set_judge(const struct stack_set *set, const struct verdict_options *options)
{
    struct sketch series;
    stack_set_sketch(set, &series);

    struct judgement judgement = verdict_judge(&series, options);
    stack_set_sharpen(set, &series, options, &judgement);
    return judgement;
}
