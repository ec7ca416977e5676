/* A job's stages, each with its verdict and the site that gained the most in it. */
#ifndef MEMSLOPE_MEASURE_RESULT_STAGES_H
#define MEMSLOPE_MEASURE_RESULT_STAGES_H

#include "measure/launch/launch.h"

/* The job's verdict is on what rose between those ticks; they are 0 if it passes. */
void result_add_stages(struct result *result, const struct launch *launch, int64_t from,
                       int64_t to);

#endif
