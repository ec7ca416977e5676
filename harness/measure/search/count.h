/* How a program's ticks follow the count that it is given. */
#ifndef MEMSLOPE_MEASURE_SEARCH_COUNT_H
#define MEMSLOPE_MEASURE_SEARCH_COUNT_H

#include "measure/launch/collect.h"

/* Sets the launch's `count_use` and `count_is_blameless`. */
void count_weigh(struct launch *launch, const struct measure_options *options,
                 const struct collection *collection);

/* The count to give a program that took this launch's, for it to tick at least so many times. */
int64_t count_for_ticks(const struct launch *launch, int64_t ticks);

#endif
