/* Runs a suite's tests side by side, each in a worker, and shows the progress. */
#ifndef MEMSLOPE_SWEEP_WORKERS_H
#define MEMSLOPE_SWEEP_WORKERS_H

#include "sweep/worker.h"

/*
 * A test for each turn, in their order. After an interrupt, or `stop_after` seconds unless that is
 * 0, the rest are not reached, though fixtures are still cleaned up.
 */
struct sweep_tests workers_run(const struct worker_setup *setup, const struct schedule *schedule,
                               const struct sweep_folder *folder, double stop_after);

#endif
