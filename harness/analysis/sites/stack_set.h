/* The series of stacks, summed and judged. See docs/internals/analysis.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_STACK_SET_H
#define MEMSLOPE_ANALYSIS_SITES_STACK_SET_H

#include "analysis/series/verdict.h"
#include "record/stack_reader.h"

/* Some of one metric's stacks. Starts with a record and nothing else; the owner frees `stacks`. */
struct stack_set {
    const struct stack_record *record;
    const struct stack **stacks;
    size_t count;
};

void stack_set_add(struct stack_set *set, const struct stack *stack);
struct stack_set stack_set_of_metric(const struct stack_record *record, const char *metric);

/* The sum at each of the record's checkpoints, for the caller to free, and at the loop's start. */
int64_t *stack_set_levels(const struct stack_set *set, int64_t *before);
void stack_set_sketch(const struct stack_set *set, struct sketch *sum);

/* Takes the set out of a total that its record's stacks may not add up to. */
void stack_set_subtract(const struct stack_set *set, struct sketch *total);

/* How a level moved over the late part of a run. */
struct movement {
    double net;     /* the last level less the first */
    double slope;   /* the same, per iteration */
    double setback; /* the largest move against that direction */
    double squares; /* the sum of the squared changes */
    size_t changes;
};

/* The late part leaves out this fraction of the run, where one-time costs fall. */
#define WARM_UP 0.25

struct movement stack_movement(const struct stack_record *record, const struct stack *stack,
                               double from);
struct movement stack_set_movement(const struct stack_set *set, double from);

/* Whether it moved, and mostly one way. */
bool movement_is_steady(struct movement movement);

/* Whether it went further, either way, than a random walk with its steps could. */
bool movement_is_significant(struct movement movement);

/*
 * Looks for a leak that the noise of other stacks hides. `total` is the set's series, and
 * `judgement` its verdict, which becomes that of the leak alone if this returns true.
 */
bool stack_set_sharpen(const struct stack_set *set, const struct sketch *total,
                       const struct verdict_options *options, struct judgement *judgement);

/* The set's sum, judged and sharpened. */
struct judgement stack_set_judge(const struct stack_set *set,
                                 const struct verdict_options *options);

#endif
