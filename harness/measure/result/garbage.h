/* What a result says of a Python program's cyclic garbage. */
#ifndef MEMSLOPE_MEASURE_RESULT_GARBAGE_H
#define MEMSLOPE_MEASURE_RESULT_GARBAGE_H

#include "measure/measurement.h"

/* After the metrics. */
void result_add_garbage(struct result *result, const struct measurement *measurement);

#endif
