/* The result of a launch that is still running. */
#ifndef MEMSLOPE_MEASURE_RESULT_SO_FAR_H
#define MEMSLOPE_MEASURE_RESULT_SO_FAR_H

#include "measure/launch/launch.h"

/* It fills the launch in, as its end would, so only a forked child may call it. */
struct result *result_so_far(struct launch *launch, const struct measure_options *options,
                             const struct launcher *launcher, double seconds);

#endif
