/* How a running total, such as time or bytes, would go on if the loop were longer. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_PACE_H
#define MEMSLOPE_ANALYSIS_SERIES_PACE_H

#include "record/sketch.h"

#include <stdbool.h>

/* From `iterations` on, the total rises at `rate` per iteration, and the rate by `acceleration`. */
struct pace {
    double iterations, total;
    double rate, acceleration; /* neither is negative */
};

/* The last sample at or before the iteration. */
struct sample pace_sample_at(const struct sketch *series, int64_t iteration);

/* The mean rise per iteration between the samples at two iterations. */
double pace_rate_between(const struct sketch *series, int64_t from, int64_t to);

/* For the clock. A brief stall, as on a busy machine, is not taken for acceleration. */
struct pace pace_of_time(const struct sketch *clock);

/* For a metric, with its total counted from the first tick. Unless it is known to grow, its largest
 * step is taken for a one-time cost. */
struct pace pace_of_level(const struct sketch *series, bool growing);

double pace_total_at(const struct pace *pace, double iterations);

/* The count at which the total reaches the limit; infinite if it never does. */
double pace_reach(const struct pace *pace, double limit);

/* True if iterations got slower all through the loop; gives their seconds, early and late. */
bool pace_slows_down(const struct sketch *clock, double *early, double *late);

#endif
