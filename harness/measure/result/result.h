/* The result JSON, from which every report is drawn. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_RESULT_H
#define MEMSLOPE_MEASURE_RESULT_RESULT_H

#include "measure/measurement.h"

#include <jansson.h>

json_t *result_from_measurement(const struct measurement *measurement,
                                const struct measure_options *options);

/* Of a run that came to no launch. */
json_t *result_from_failure(const char *reason);

#endif
