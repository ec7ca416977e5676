/* A misspelt --gate would check nothing and pass, so names are checked against the metrics. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_GATES_H
#define MEMSLOPE_MEASURE_LAUNCH_GATES_H

#include "measure/measurement.h"

int gates_check(const struct measure_options *options, const struct measurement *measurement);

/*
 * After a short launch, refuses what is nearly the name of one of memslope's metrics. Any other may
 * yet appear, as a gauge that is first set late.
 */
int gates_check_spelling(const struct measure_options *options,
                         const struct measurement *measurement);

#endif
