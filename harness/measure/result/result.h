/* From a measurement to its result, from which every report is drawn. */
#ifndef MEMSLOPE_MEASURE_RESULT_RESULT_H
#define MEMSLOPE_MEASURE_RESULT_RESULT_H

#include "measure/measurement.h"

/* It is finished. */
struct result *result_from_measurement(const struct measurement *measurement,
                                       const struct measure_options *options);

#endif
