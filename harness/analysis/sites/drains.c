#include "analysis/sites/drains.h"

#include <math.h>
#include <stdlib.h>

/* As shares of the run. */
static const double LAST_STRETCH = 1.0 / 8, LAST_MOMENT = 1.0 / 32;
static const double DREGS = 1.0 / 64; /* what a stack that has run dry could still pay for */

static const double ONE_FOR_ONE = 0.05; /* of what is given back */

enum { FEWEST_CLIMBS = 8 }; /* with no fall between them */

static struct movement late_movement(const struct stack_set *set, size_t index)
{
    return stack_movement(set->record, set->stacks[index], WARM_UP);
}

/* A short run has too few checkpoints for significance, so there it must move at most of them. */
static bool is_persistent(const struct stack_record *record, struct movement movement)
{
    return movement_is_steady(movement) &&
           (movement_is_significant(movement) ||
            (movement.setback == 0 && movement.changes >= FEWEST_CLIMBS &&
             2 * movement.changes >= record->checkpoint_count));
}

/* Whether most of what persistently rises is never released. */
static bool gains_are_lost(const struct stack_set *set)
{
    double gained = 0, lost = 0;

    for (size_t i = 0; set->record->exited && i < set->count; i++) {
        const struct movement movement = late_movement(set, i);
        if (movement.net > 0 && is_persistent(set->record, movement)) {
            gained += movement.net;
            lost += fmin(movement.net, (double)set->stacks[i]->at_exit);
        }
    }
    return 2 * lost > gained;
}

static bool gains_are_held(const struct stack_set *set, const struct drain_clues *clues)
{
    double level = 0, held = 0;

    for (size_t i = 0; clues->held && i < set->count; i++) {
        const struct movement movement = late_movement(set, i);
        if (movement.net > 0 && is_persistent(set->record, movement)) {
            level += (double)set->stacks[i]->last;
            held += clues->held(clues->context, set->stacks[i]);
        }
    }
    return 2 * held > level;
}

/* A cache runs out of old entries at a time of its own, or ever more slowly. */
static bool falls_to_the_end(const struct stack_set *set)
{
    return set->count > 0 && stack_set_movement(set, 1 - LAST_MOMENT).net < 0 &&
           stack_set_movement(set, 1 - LAST_STRETCH).slope <
               stack_set_movement(set, WARM_UP).slope / 2;
}

/* Each item gave way to one of its size. */
static bool stays_level(const struct stack_set *drains, const struct stack_set *set)
{
    return fabs(stack_set_movement(set, WARM_UP).net) <
           -ONE_FOR_ONE * stack_set_movement(drains, WARM_UP).net;
}

struct stack_set drains_find(const struct stack_set *set, const struct drain_clues *clues)
{
    struct stack_set drains = {.record = set->record};
    const bool lost = gains_are_lost(set);

    for (size_t i = 0; (lost || !clues->by_clock) && i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        const struct movement movement = late_movement(set, i);
        if (movement.net >= 0 || !is_persistent(set->record, movement))
            continue;

        const bool follows = clues->follows_count && clues->follows_count(clues->context, stack);
        const bool ran_dry = (double)stack->last <= -movement.net * DREGS / (1 - WARM_UP);
        /* A cache's old and new entries are released together, or not at all. */
        const bool kept_apart = lost && stack->at_exit < stack->last / 2;
        if (follows || ran_dry || kept_apart)
            stack_set_add(&drains, stack);
    }
    if (!falls_to_the_end(&drains) ||
        (stays_level(&drains, set) &&
         ((set->record->exited && !lost) || gains_are_held(set, clues))))
        drains.count = 0;
    return drains;
}

/* `part` is in the order of `set`. */
static struct stack_set without(const struct stack_set *set, const struct stack_set *part)
{
    struct stack_set rest = {.record = set->record};

    for (size_t i = 0, next = 0; i < set->count; i++) {
        if (next < part->count && set->stacks[i] == part->stacks[next])
            next++;
        else
            stack_set_add(&rest, set->stacks[i]);
    }
    return rest;
}

static struct judgement judge_rest(const struct stack_set *drains, const struct stack_set *set,
                                   const struct sketch *total,
                                   const struct verdict_options *options)
{
    if (total) {
        struct sketch series = *total;
        stack_set_subtract(drains, &series);
        return verdict_judge(&series, options);
    }

    const struct stack_set rest = without(set, drains);
    const struct judgement judgement = stack_set_judge(&rest, options);
    free(rest.stacks);
    return judgement;
}

bool drains_discount(const struct stack_set *drains, const struct stack_set *set,
                     const struct sketch *total, const struct verdict_options *options,
                     struct judgement *judgement)
{
    if (drains->count == 0)
        return false;

    struct judgement rest = judge_rest(drains, set, total, options);
    if (judgement->verdict == VERDICT_GROWING && rest.verdict != VERDICT_GROWING)
        return false;
    if (verdict_passes(rest.verdict) && !rest.within_capacity &&
        verdict_passes(judgement->verdict)) {
        /* The total says what was kept, and when. */
        judgement->floor = judgement->slope_high = fmax(judgement->floor, rest.floor);
        judgement->recent_step = fmax(judgement->recent_step, rest.recent_step);
        return false;
    }
    rest.retained = judgement->retained;
    rest.peak = judgement->peak;
    *judgement = rest;
    return !verdict_passes(rest.verdict) || rest.within_capacity;
}

/* A leak that is spread over many stacks moves each but seldom, and never down. */
static struct stack_set rising_stacks(const struct stack_set *set, bool *any_persists)
{
    struct stack_set rising = {.record = set->record};

    for (size_t i = 0; i < set->count; i++) {
        const struct movement movement = late_movement(set, i);
        const bool persists = movement.net > 0 && is_persistent(set->record, movement);

        if (persists || (movement.net > 0 && movement.setback == 0))
            stack_set_add(&rising, set->stacks[i]);
        *any_persists |= persists;
    }
    return rising;
}

double drains_raise_floor(const struct stack_set *set, const struct verdict_options *options,
                          struct judgement *judgement)
{
    if (!verdict_passes(judgement->verdict) || judgement->within_capacity)
        return 0;

    struct verdict_options uncapped = *options;
    uncapped.capacity = 0;

    bool beyond_chance = false;
    const struct stack_set rising = rising_stacks(set, &beyond_chance);
    const struct judgement rise = rising.count ? stack_set_judge(&rising, &uncapped) : *judgement;

    free(rising.stacks);
    if (rise.verdict != VERDICT_GROWING || rise.slope_high <= judgement->floor)
        return 0;
    judgement->floor = judgement->slope_high = rise.slope_high;
    return beyond_chance ? rise.slope : 0;
}
