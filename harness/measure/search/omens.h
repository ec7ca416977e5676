/* Signs that a launch which passed was too short. See docs/reference/run.md. */
#ifndef MEMSLOPE_MEASURE_SEARCH_OMENS_H
#define MEMSLOPE_MEASURE_SEARCH_OMENS_H

#include "measure/launch/launch.h"

/* Whether resident memory still climbs, a step was recent, or --capacity excused a rise. */
bool omens_of_growth(const struct launch *launch);

#endif
