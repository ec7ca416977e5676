/* How much memory and time a job may take. They go into its forecast, and never its verdict. */
#ifndef MEMSLOPE_MEASURE_JOB_LIMITS_H
#define MEMSLOPE_MEASURE_JOB_LIMITS_H

#include "model/result_job.h"

/* Bytes on one node, and who says so. */
struct memory_limit {
    double bytes;
    enum limit_origin origin;
};

struct memory_limit limits_memory(const struct measure_options *options);

/* The seconds from the job's start, which is `elapsed` ago, until it is ended. */
struct optional limits_wall_time(const struct measure_options *options, double elapsed);

/* These two are infinite where there is no such number. */
double limits_of_control_group(void);
double limits_number_in_file(const char *path, const char *label);

#endif
