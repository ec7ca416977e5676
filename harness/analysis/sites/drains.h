/* Growth that a total hides, because other stacks shrink. See docs/internals/analysis.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_DRAINS_H
#define MEMSLOPE_ANALYSIS_SITES_DRAINS_H

#include "analysis/sites/stack_set.h"

/* What is known of a loop beyond one record. */
struct drain_clues {
    bool by_clock; /* so the run may be a whole job, whose stages hand their memory on */

    /* Whether a stack starts with more when the count is higher. May be NULL. */
    bool (*follows_count)(void *context, const struct stack *stack);
    /* How much of a stack's level pointers were found to. May be NULL. */
    double (*held)(void *context, const struct stack *stack);
    void *context;
};

/*
 * The stacks that give back what was set aside for the loop, as a list of work does. Growth that
 * they offset is growth all the same. The entries that a cache evicts are not among them.
 */
struct stack_set drains_find(const struct stack_set *set, const struct drain_clues *clues);

/*
 * Revises `judgement`, which is the whole set's, by judging the set without its drains. Returns
 * true if the rest may still be rising. `total` is NULL, unless the stacks may not add up to it.
 */
bool drains_discount(const struct stack_set *drains, const struct stack_set *set,
                     const struct sketch *total, const struct verdict_options *options,
                     struct judgement *judgement);

/*
 * Stacks that still rise under a pass may be taking over a cache, or leaking while it empties. This
 * raises the floor to their slope, and returns that slope if it is beyond chance; else 0.
 */
double drains_raise_floor(const struct stack_set *set, const struct verdict_options *options,
                          struct judgement *judgement);

#endif
