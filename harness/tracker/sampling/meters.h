/* The current level of every metric, and the series that it feeds. Under the marks' lock. */
#ifndef MEMSLOPE_METERS_H
#define MEMSLOPE_METERS_H

#include "tracker/output/record_writer.h"
#include "tracker/sampling/kernel_metrics.h"
#include "tracker/tracker.h"

struct meter {
    struct record_series *series;
    int64_t level;       /* at the last reading, or LEVEL_UNKNOWN */
    int64_t phase_entry; /* the level up to which the open phase has been charged */
    bool started;        /* its series has the level before the loop */
};

/* In the record's order: the built-in metrics, then the gauges. */
extern INTERNAL struct meter meters[RECORD_MAX_SERIES];

/* For a record that has just been opened. */
void meters_reset(void);

/* Each gives NULL, with a fault reported, if the meter cannot be made. */
struct meter *meters_gauge(const char *name, int64_t first_level); /* finds or makes it */
struct meter *meters_add(const char *name, enum unit unit, int64_t first_level); /* always new */

/*
 * While no gauge moves, only the last tick of each bucket need be sampled. The ticks between are
 * made up for when one does move, so the series are the same as if every tick had been.
 */
extern INTERNAL bool gauges_moved;

static inline void meter_set_gauge(struct meter *meter, int64_t level)
{
    gauges_moved |= level != meter->level;
    meter->level = level;
}

/* Once the heap has been sampled. */
static inline bool meters_gauges_are_due(int64_t iteration)
{
    const struct sketch *heap = &record->series[METRIC_HEAP].sketch;
    return gauges_moved || sketch_bucket(heap, iteration) != sketch_bucket(heap, iteration + 1);
}

void meters_sample_gauges(int64_t iteration);

/* Repeats each gauge's last sample at this tick, unless it has been sampled since. */
void meters_catch_up(int64_t iteration);

void meters_read_heap(void);
void meters_read_kernel(const struct kernel_metrics *kernel);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared. */

/* Runs the statement for the heap and each gauge: the meters that are current at every mark. */
#define FOR_EACH_EXACT_METER(meter)                                                                \
    for (struct meter *meter = meters; meter < meters + record->series_count;                      \
         meter = meter == meters ? meters + BUILTIN_METRICS : meter + 1)

#define FOR_EACH_SURVEYED_METER(meter)                                                             \
    for (struct meter *meter = meters + METRIC_MAPPED; meter < meters + BUILTIN_METRICS; meter++)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds the level to the series; iteration 0 is the loop's start. */
static inline void meter_sample(struct meter *meter, int64_t iteration)
{
    if (meter->level == LEVEL_UNKNOWN)
        return;
    if (!meter->started)
        sketch_start(&meter->series->sketch, meter->level);
    meter->started = true;
    if (iteration > 0)
        sketch_add(&meter->series->sketch, iteration, meter->level);
}

#endif
