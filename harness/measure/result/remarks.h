/* What a person should know beside the numbers, in sentences. */
#ifndef MEMSLOPE_MEASURE_RESULT_REMARKS_H
#define MEMSLOPE_MEASURE_RESULT_REMARKS_H

#include "measure/measurement.h"

/* Which option would settle an inconclusive metric. */
const char *remarks_advice(const struct measurement *measurement,
                           const struct measure_options *options, const struct metric *metric);

struct texts remarks_notes(const struct measurement *measurement,
                           const struct measure_options *options);

/* Adds a note if what grows without marks could be garbage that Python has yet to collect. */
void remarks_note_python_garbage(struct result *result);

#endif
