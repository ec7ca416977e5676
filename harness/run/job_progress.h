/* While a job runs: a status line on the terminal, and a recent result in its file. */
#ifndef MEMSLOPE_RUN_JOB_PROGRESS_H
#define MEMSLOPE_RUN_JOB_PROGRESS_H

#include "measure/launch/launch.h"

/* For the options. The path may be NULL, and one that is no regular file is left alone. */
struct onlooker *job_progress_new(const struct measure_options *options, const char *json_path);

#endif
