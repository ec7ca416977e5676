/* One run of a test as it is, judged as CTest would. Only a test that passes is worth repeating. */
#ifndef MEMSLOPE_SWEEP_ONCE_H
#define MEMSLOPE_SWEEP_ONCE_H

#include "launch/launcher.h"
#include "model/suite.h"
#include "model/sweep.h"

struct single_run {
    enum obstacle obstacle; /* none, that it fails, or that it is skipped */
    const char *reason;
    bool timed_out, exited_with_0;
    double seconds;
};

/* In the test's own folder and environment. What it prints goes to standard output. */
struct single_run once_run(const struct suite_test *test, const struct launcher *launcher,
                           struct texts program, double timeout);

/* Why a run that exits with 0 and prints this has not passed, or NULL. */
const char *once_judge_output(const struct suite_test *test, const char *output);

#endif
