/* A job's verdict and forecast in words. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_JOB_H
#define MEMSLOPE_WORDS_JOB_H

#include "model/result.h"

/* "the job uses 1.2 GB, and grows at most 3 MB an hour" */
const char *job_pass_sentence(const struct result *result);

/* Why each metric that rose passes all the same, and each stage that grew. */
void job_add_reasons(struct texts *details, const struct result *result);

/* "It uses 1.2 GB now, and reaches the 4 GB limit in 3 h 10 min.", and what qualifies that. */
void job_add_forecast(struct texts *details, const struct result *result);

/* "3 h 10 min" */
const char *job_time_text(double seconds);

#endif
