/* A whole run: measure, and compare with a baseline or record one. See docs/reference/baselines.md. */
#ifndef MEMSLOPE_RUN_RUN_H
#define MEMSLOPE_RUN_RUN_H

#include "model/options.h"
#include "support/status.h"

#include <jansson.h>

struct baseline_request {
    const char *path; /* NULL for a run without a baseline */
    bool update, strict;
};

/*
 * Sets `result`, for the caller to release, whenever the program was launched and judged. With
 * STATUS_USAGE there is an error to report.
 */
enum status trial_run(const struct measure_options *options, const struct baseline_request *request,
                      json_t **result);

#endif
