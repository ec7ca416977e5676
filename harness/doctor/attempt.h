/* Runs `memslope run` as a user would, with its output kept off the terminal. */
#ifndef MEMSLOPE_DOCTOR_ATTEMPT_H
#define MEMSLOPE_DOCTOR_ATTEMPT_H

#include <jansson.h>

/* Where `run` would make its own. The caller removes it, and frees the path. */
char *doctor_make_scratch(void);

/*
 * Each returns the result of a run that was measured, for the caller to release; else NULL and an
 * error of one line. Options end with NULL.
 */
json_t *doctor_run_sample(const char *argument);
json_t *doctor_run_source(const char *text, const char *const *options);

/* 0 unless the metric grows. */
double doctor_slope(const json_t *result, const char *metric);

#endif
