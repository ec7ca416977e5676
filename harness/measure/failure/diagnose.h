/* Decides whether a launch counts as a measurement, and if not, names the cause. */
#ifndef MEMSLOPE_MEASURE_FAILURE_DIAGNOSE_H
#define MEMSLOPE_MEASURE_FAILURE_DIAGNOSE_H

#include "launch/process.h"
#include "measure/launch/collect.h"

/* A launch counts only if every rank is known to have ticked and to have exited with status 0. */
void diagnose_launch(struct launch *launch, const struct measure_options *options,
                     const struct launcher *launcher, const struct process_outcome *ending,
                     const struct collection *collection);

#endif
