/* A whole sweep: repeat every test, group the growth by cause, and compare or record it. */
#ifndef MEMSLOPE_SWEEP_SWEEP_H
#define MEMSLOPE_SWEEP_SWEEP_H

#include "model/suite.h"
#include "model/sweep.h"
#include "run/run.h"

#define SWEEP_BUDGET_SECONDS 2.0

struct sweep_plan {
    struct suite suite;
    bool is_whole_suite; /* so a test that it lacks no longer exists */
    const char *results; /* a folder */
    int64_t jobs;
    double stop_after; /* seconds; 0 for never */
    bool fresh;
    struct baseline_request baseline;
};

/* Sets `sweep`, which is finished, if any test was started. STATUS_USAGE leaves an error. */
enum status sweep_run(const struct sweep_plan *plan, const struct measure_options *options,
                      struct sweep **sweep);

#endif
