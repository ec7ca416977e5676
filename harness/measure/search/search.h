/* The one measuring path: launches the program until there is a verdict. See docs/reference/run.md.
 */
#ifndef MEMSLOPE_MEASURE_SEARCH_SEARCH_H
#define MEMSLOPE_MEASURE_SEARCH_SEARCH_H

#include "measure/measurement.h"

/*
 * Replaces the measurement's launches, and adds to its history; it starts zeroed. A program that
 * fails is an outcome, not an error: -1 means that the options are wrong.
 */
int search_measure(const struct measure_options *options, struct measurement *measurement);

#endif
