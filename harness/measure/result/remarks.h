/* What a person should know beside the numbers, in sentences. */
#ifndef MEMSLOPE_MEASURE_RESULT_REMARKS_H
#define MEMSLOPE_MEASURE_RESULT_REMARKS_H

#include "measure/measurement.h"

/* The word that results store. */
const char *length_limit_name(enum length_limit limit);

/* Which option would settle an inconclusive metric. The caller frees it. */
char *remarks_advice(const struct measurement *measurement, const struct measure_options *options,
                     const struct metric *metric);

struct string_list remarks_notes(const struct measurement *measurement,
                                 const struct measure_options *options);

#endif
