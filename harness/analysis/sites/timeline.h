/* Memory over time, by stack, added up over processes. See docs/reference/peak.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_TIMELINE_H
#define MEMSLOPE_ANALYSIS_SITES_TIMELINE_H

#include "analysis/sites/site.h"
#include "support/map.h"

/* One process. Times are seconds on the timeline. */
struct timeline_process {
    const struct stack_record *stacks;
    double origin;   /* where the timeline starts on the clock of its stacks */
    double from, to; /* it holds nothing outside these */
    double peak, peak_from, peak_until;
    double inherited; /* by fork(), and so counted in its parent */
};

/* Tells equal stacks of different processes, and names them. */
struct stack_namer {
    uint64_t (*key)(void *context, const struct stack *stack);
    struct tracer tracer;
};

/* Starts with its moments, which rise, and nothing else. */
struct timeline {
    const double *seconds;
    size_t count;

    double *totals;
    struct stack_record record; /* each moment is a checkpoint */
    struct timeline_stack **stacks;
    size_t stack_count;
    struct map by_key;
};

/* Whether the process is there at any of the moments. It needs no stacks for that. */
bool timeline_meets(const struct timeline *timeline, const struct timeline_process *process);

/* A parent comes before the processes that it has forked. */
void timeline_add(struct timeline *timeline, const struct timeline_process *process,
                  struct stack_namer namer);

/*
 * A moment, less the time for which the process's ticks had stood still by then. Slopes and stages
 * count time so.
 */
double timeline_ticked_time(const struct timeline_process *process, double period, double seconds);

/* The first of the highest moments. */
size_t timeline_highest(const struct timeline *timeline);

/* In place of a slope, these sites have bytes: at that moment, or each stack's most. */
struct site_list timeline_sites_at(const struct timeline *timeline, size_t moment);
struct site_list timeline_sites_ever(const struct timeline *timeline);

double timeline_site_level(const struct site *site, size_t moment);

void timeline_free(struct timeline *timeline);

#endif
