/* What a result says of resident memory: why it rises, and what cures that. */
#ifndef MEMSLOPE_MEASURE_RESULT_RESIDENT_H
#define MEMSLOPE_MEASURE_RESULT_RESIDENT_H

#include "measure/measurement.h"

/* Once the result has its metrics. */
void result_explain_rss(struct result *result, const struct measurement *measurement);

#endif
