/* A whole run: measure, and compare with a baseline or record one. */
#ifndef MEMSLOPE_RUN_RUN_H
#define MEMSLOPE_RUN_RUN_H

#include "model/result.h"

struct baseline_request {
    const char *path; /* NULL for a run without a baseline */
    bool update, strict;
};

/* So that `MEMSLOPE_UPDATE_BASELINES=1 ctest` records every test that has a baseline. */
void baseline_request_finish(struct baseline_request *request);

/*
 * Sets `result`, which is finished, whenever the program was launched and judged. With STATUS_USAGE
 * there is an error to report.
 */
enum status run_measure(const struct measure_options *options,
                        const struct baseline_request *request, struct result **result);

#endif
