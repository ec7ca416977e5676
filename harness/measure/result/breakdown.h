/* The groups that make up `mapped`, `shared` and `fds`. See docs/reference/mappings.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_BREAKDOWN_H
#define MEMSLOPE_MEASURE_RESULT_BREAKDOWN_H

#include "measure/measurement.h"

/* Adds `by_name`, for the metric's worst rank. */
void result_add_breakdown(struct result_metric *into, const struct metric_tally *tally,
                          const struct result_axis *axis);

#endif
