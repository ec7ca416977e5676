/* Under --tick-every: the peak, the refused request, and memory over time by site. */
#ifndef MEMSLOPE_MEASURE_RESULT_PEAK_H
#define MEMSLOPE_MEASURE_RESULT_PEAK_H

#include "measure/launch/launch.h"

/* Of the job's node if the result names one, and else of the node whose processes held the most. */
void result_add_peak(struct result *result, const struct launch *launch);

#endif
