/* What only a job's result has: its node's memory, the forecast and the stages. */
#ifndef MEMSLOPE_MEASURE_RESULT_JOB_H
#define MEMSLOPE_MEASURE_RESULT_JOB_H

#include "measure/launch/launch.h"

void result_add_job(struct result *result, const struct launch *launch);

#endif
