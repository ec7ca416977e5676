/* The verdict in words. Every report words it the same way. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_VERDICT_H
#define MEMSLOPE_WORDS_VERDICT_H

#include "model/result.h"

const char *sentence_number(double value);
const char *sentence_amount(const char *unit, double value);

/* "8.1 kB per iteration". The result may be NULL. */
const char *sentence_rate(const struct result *result, const char *unit, double slope);

/* " on rank 3", or "" if there is only one. */
const char *sentence_on_rank(const struct result *result, double rank);

/* That, after " in the worker solver (process 42)" unless `worker` is "". */
const char *sentence_in_worker(const struct result *result, const char *worker, double rank);

/* "heap grows 8.1 kB per iteration on rank 0: 8.1 GB per million" */
const char *sentence_verdict(const struct result *result, const struct result_metric *metric);

/* `rss`, if it is not gated and yet grows or has risen far; else NULL. */
const struct result_metric *rss_rising_ungated(const struct result *result);

/* By how much a metric has risen since the first tick. */
double rise_in_loop(const struct result_metric *metric);

/* "rss grows 4.2 kB per iteration by fragmentation: ...", or "rss rose by 524 MB ..." */
const char *sentence_rss(const struct result *result, const struct result_metric *rss);

/* "heap keeps a one-time 19 MB, mostly in libmpich under H5Fcreate" */
const char *sentence_kept(const struct result *result, const struct result_metric *metric);

/* What qualifies a verdict: the interval and shape, the detection floor, or the option that would
 * help. */
const char *sentence_detail(const struct result *result, const struct result_metric *metric);

/* Of a run that ended early: "Measured until then: heap grows ...", or "". */
const char *sentence_until_then(const struct result *result);

/* The command as it would be typed, with the program's name alone. "" for NULL. */
const char *sentence_command(const struct result *result);

#endif
