/* Runs `memslope run` on a sample as a user would, with its output kept off the terminal. */
#ifndef MEMSLOPE_DOCTOR_SAMPLE_RUN_H
#define MEMSLOPE_DOCTOR_SAMPLE_RUN_H

#include "model/result.h"

/* Where `run` would make its own. The caller removes it. */
const char *doctor_make_scratch(void);

/* Each returns the result of a run that was measured; else NULL and an error of one line. */
const struct result *doctor_run_sample(const char *argument);
const struct result *doctor_run_source(const char *text, struct texts options);

/* 0 unless the metric grows. */
double doctor_slope(const struct result *result, const char *metric);

#endif
