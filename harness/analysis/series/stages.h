/* Where a job's memory changes its behaviour: the few straight lines that it follows. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_STAGES_H
#define MEMSLOPE_ANALYSIS_SERIES_STAGES_H

#include "analysis/series/course.h"

enum { MOST_STAGES = 8 };

enum stage_kind {
    STAGE_LEVEL,
    STAGE_FALLS,
    STAGE_FILLS, /* it rises briefly, or to make up most of the job's memory, which it then keeps */
    STAGE_CLIMBS,
};

struct stage {
    int64_t from, to; /* ticks */
    enum stage_kind kind;
    double slope; /* per tick */
    double level; /* at its end */
};

/* They cover the run, in order. */
struct stages {
    struct stage items[MOST_STAGES];
    int count;
};

/* Pure. An empty series has none. */
struct stages stages_find(const struct sketch *series, const struct course_scale *scale);

#endif
