/*
 * Where a loop ends in a series that goes on past it. Marks stop with the loop, but the clock and a
 * library's calls go on while the program frees what it had gathered.
 */
#ifndef MEMSLOPE_ANALYSIS_SERIES_TEARDOWN_H
#define MEMSLOPE_ANALYSIS_SERIES_TEARDOWN_H

#include "record/sketch.h"

/*
 * The last iteration before the series falls for good; its last, if it does not. A level stretch
 * counts as part of the fall only within the last `share` of the run.
 */
int64_t teardown_start(const struct sketch *series, double share);

/* Forgets the samples after this iteration, but keeps the first. */
void teardown_cut(struct sketch *series, int64_t iteration);

#endif
