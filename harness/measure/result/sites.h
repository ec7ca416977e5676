/* The part of the result that comes from stacks. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_SITES_H
#define MEMSLOPE_MEASURE_RESULT_SITES_H

#include "measure/measurement.h"

#include <jansson.h>

/* Adds sites, suppressed growth, one-time costs and the allocation log to a result. */
void result_add_sites(json_t *result, const struct measurement *measurement,
                      const struct measure_options *options);

#endif
