/* The verdict on each node's total, and the node that a job's report is about. */
#ifndef MEMSLOPE_MEASURE_JOB_NODES_H
#define MEMSLOPE_MEASURE_JOB_NODES_H

#include "measure/job/totals.h"
#include "measure/launch/launch.h"

/* Once all ranks have been added. Sets the launch's `node`, unless nothing was measured. */
void nodes_judge(struct launch *launch, const struct totals *totals, double period);

/* Per tick, of a process's resident memory or of what it allocates. 0 if it passes. */
double rank_memory_slope(const struct rank *rank);

#endif
