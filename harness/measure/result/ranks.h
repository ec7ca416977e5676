/* What many ranks come to: groups that behave alike, and totals for each node. */
#ifndef MEMSLOPE_MEASURE_RESULT_RANKS_H
#define MEMSLOPE_MEASURE_RESULT_RANKS_H

#include "measure/launch/launch.h"

/* Adds `rank_groups` and `nodes`. See docs/reference/result.md. */
void result_add_rank_summaries(struct result *result, const struct launch *launch);

#endif
