/* A judged series as a result has it. `run` and `fit` share this. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_JUDGED_H
#define MEMSLOPE_ANALYSIS_SERIES_JUDGED_H

#include "analysis/series/verdict.h"
#include "model/result.h"

/* In both, `scale` is how many of the samples' units make one of the metric's. */
struct result_metric judged_metric(const char *name, const struct judgement *judgement,
                                   const struct result_axis *axis, double scale);

/* Its lower envelope, in at most a few hundred points. */
struct result_series judged_series(const struct sketch *series, const struct result_axis *axis,
                                   double scale);

#endif
