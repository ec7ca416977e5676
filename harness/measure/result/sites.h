/* The part of the result that comes from stacks. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_SITES_H
#define MEMSLOPE_MEASURE_RESULT_SITES_H

#include "measure/measurement.h"

/* Adds sites, suppressed growth, one-time costs and the allocation log to a result. */
void result_add_sites(struct result *result, const struct measurement *measurement);

#endif
