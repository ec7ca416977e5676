/* All that is done for one test, in a process of its own. */
#ifndef MEMSLOPE_SWEEP_WORKER_H
#define MEMSLOPE_SWEEP_WORKER_H

#include "model/sweep.h"
#include "sweep/folder.h"
#include "sweep/schedule.h"

/* The same for every test. */
struct worker_setup {
    struct measure_options options;
    const struct sweep_baseline *baseline; /* to compare with; may be NULL */
    uint64_t key;                          /* of what else a step depends on */
};

/* Its exit statuses. */
enum worker_status {
    WORKER_DONE,    /* it has written its step */
    WORKER_RESUMED, /* the step of an earlier sweep still holds */
    WORKER_CUT_SHORT,
};

/* It changes the working folder, the environment and the standard streams. */
enum worker_status worker_run(const struct worker_setup *setup, const struct turn *turn,
                              const struct test_files *files);

/* How many processors the test keeps busy with its ranks; 0 if it has none. */
double worker_ranks(const struct suite_test *test, const struct measure_options *options);

#endif
