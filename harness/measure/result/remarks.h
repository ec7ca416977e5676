/* What a person should know beside the numbers, in sentences. */
#ifndef MEMSLOPE_MEASURE_RESULT_REMARKS_H
#define MEMSLOPE_MEASURE_RESULT_REMARKS_H

#include "measure/measurement.h"

/* Which option would settle an inconclusive metric. */
const char *remarks_advice(const struct measurement *measurement,
                           const struct measure_options *options, const struct metric *metric);

struct texts remarks_notes(const struct measurement *measurement,
                           const struct measure_options *options);

#endif
