/* --repeat: on which pass of main a launch failed, and what that pass printed. */
#ifndef MEMSLOPE_MEASURE_FAILURE_PASSES_H
#define MEMSLOPE_MEASURE_FAILURE_PASSES_H

#include "launch/process.h"
#include "measure/launch/launch.h"

/* After diagnose_launch(), whose conclusion it puts in terms of passes. */
void passes_explain(struct launch *launch, const struct measure_options *options,
                    const struct process_outcome *ending);

#endif
