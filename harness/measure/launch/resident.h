/* Why one process's resident size has risen. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_RESIDENT_H
#define MEMSLOPE_MEASURE_LAUNCH_RESIDENT_H

#include "measure/launch/rank.h"

/* Once the rank's judgements are final. There is no cause unless `rss` grows, or has risen far. */
struct resident_rise resident_explain(const struct rank *rank, const struct record *record);

#endif
