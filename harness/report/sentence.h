/* The verdict in words, from a result's JSON. Every report words it the same way. */
#ifndef MEMSLOPE_SENTENCE_H
#define MEMSLOPE_SENTENCE_H

#include "support/units.h"

#include <jansson.h>

/* In the metric's unit. */
struct formatted sentence_amount(const json_t *metric, double value);

/* What slopes are per: "iteration", or for a logged series perhaps "row" or "second". */
const char *sentence_step(const json_t *result);
double sentence_step_count(const json_t *result);

/* The name of the gated metric that decides the verdict, or NULL if nothing was measured. */
const char *sentence_deciding_metric(const json_t *result);

/* "heap grows 8.1 kB per iteration on rank 0: 8.1 GB per million". The caller frees these two. */
char *sentence_verdict(const json_t *result, const char *metric);

/* What qualifies it: the interval and shape, the detection floor, or the option that would help. */
char *sentence_detail(const json_t *result, const char *metric);

/* Of a run that ended early: "Measured until then: heap grows ...", or "". The caller frees it. */
char *sentence_until_then(const json_t *result);

#endif
