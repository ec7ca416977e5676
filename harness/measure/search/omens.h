/* Signs that a launch which passed was too short. See docs/reference/run.md. */
#ifndef MEMSLOPE_MEASURE_SEARCH_OMENS_H
#define MEMSLOPE_MEASURE_SEARCH_OMENS_H

#include "measure/launch/launch.h"

/* Whether it took a step recently, or still rises in some stacks or under --capacity. */
bool omens_in_metric(const struct metric *metric);

/* Whether a gated metric of any rank does, or resident memory still climbs. */
bool omens_of_growth(const struct launch *launch);

#endif
