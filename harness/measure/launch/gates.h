/* A misspelt --gate would check nothing and pass, so names are checked against the metrics. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_GATES_H
#define MEMSLOPE_MEASURE_LAUNCH_GATES_H

#include "measure/measurement.h"

int gates_check(const struct measure_options *options, const struct measurement *measurement);

#endif
