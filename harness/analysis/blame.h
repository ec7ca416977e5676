/* Caller or library: what the handle counters say about the growth. See docs/reference/handles.md. */
#ifndef MEMSLOPE_ANALYSIS_BLAME_H
#define MEMSLOPE_ANALYSIS_BLAME_H

#include "measure/measurement.h"

#include <jansson.h>

/* Adds `probes` and `blame` to a result that has its metrics and sites. */
void result_add_blame(json_t *result, const struct measurement *measurement,
                      const struct measure_options *options);

#endif
