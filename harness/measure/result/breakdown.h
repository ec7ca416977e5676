/* The groups that make up `mapped`, `shared` and `fds`. See docs/reference/mappings.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_BREAKDOWN_H
#define MEMSLOPE_MEASURE_RESULT_BREAKDOWN_H

#include "measure/measurement.h"

#include <jansson.h>

/* Adds `by_name` to those of the result's metrics, for the worst rank of each. */
void result_add_breakdown(json_t *result, const struct measurement *measurement);

#endif
