/* A judged series as the result JSON has it. `run` and `fit` share this. See docs/reference/result.md. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_JUDGED_H
#define MEMSLOPE_ANALYSIS_SERIES_JUDGED_H

#include "analysis/series/verdict.h"
#include "record/record.h"

#include <jansson.h>

enum { RESULT_FORMAT = 1 };

json_t *metric_json(const struct judgement *judgement);

/* Its floor, in at most a few hundred points, counted from the level before the loop. */
json_t *series_json(const struct sketch *series);

static inline const char *unit_name(enum unit unit)
{
    return unit == UNIT_BYTES ? "bytes" : "count";
}

#endif
