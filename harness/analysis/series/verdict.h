/* Series in, verdict out. Deterministic, with no I/O and no allocation. See
 * docs/internals/analysis.md. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_VERDICT_H
#define MEMSLOPE_ANALYSIS_SERIES_VERDICT_H

#include "model/verdict.h"
#include "record/sketch.h"

#include <stdbool.h>

/* Why a run cannot tell. */
enum doubt {
    DOUBT_TOO_SHORT,
    DOUBT_TOO_NOISY,
    DOUBT_STOPPED_RECENTLY,
    DOUBT_SLOWING,
    DOUBT_ISOLATED_STEPS,

    /* Only by the clock. */
    DOUBT_LATE_RISE,
    DOUBT_SMALL_RISE,
    DOUBT_VAST_RESERVE,
    DOUBT_HIDDEN_HEAP,
};

enum { VERDICT_MIN_ITERATIONS = 16 }; /* no shorter run passes */

struct verdict_options {
    int64_t quantum;  /* the metric's resolution, at least 1: the page size for rss */
    double max_floor; /* a run that could hide more growth per iteration than this is no pass */
    int64_t capacity; /* growth that stays under this is a cache filling; 0 for none */
    int64_t slack;    /* how far a reading can be off, as those of rss are; 0 for exact metrics */
    int64_t leeway;   /* one or two steps that add up to no more need not be seen to be over */
    bool runaway;     /* the loop was stopped because it grew too much, so there will be no more */
};

struct judgement {
    enum verdict verdict;
    int64_t retained; /* the last value, less the level before the loop */
    int64_t peak;     /* the highest value, likewise */

    /* Per iteration. For a pass the slope is 0 and the interval runs from 0 to the floor. */
    double slope, slope_low, slope_high;

    enum growth_shape shape; /* growing */
    enum doubt doubt;        /* inconclusive */
    double floor;            /* flat, bounded: no steady growth above this could have been missed */
    int64_t settled_at;      /* bounded: the iteration at which the rise stopped */
    double recent_step;   /* bounded: the size of a last step that may yet prove to recur, or 0 */
    bool within_caches;   /* bounded only because what rises is in known caches */
    bool within_capacity; /* bounded only because of the capacity; keeps its measured slope */

    /* By the clock: why it passes, and the ticks between which it rose, or 0 if it never did. */
    enum course course;
    int64_t from, to;
};

/* The slope of what grows, else 0. */
static inline double judgement_growth(const struct judgement *judgement)
{
    return judgement->verdict == VERDICT_GROWING ? judgement->slope : 0;
}

/* The options for a metric that is exact to the byte. */
#define VERDICT_EXACT_BYTES ((struct verdict_options){.quantum = 1, .max_floor = 16})

struct judgement verdict_judge(const struct sketch *series, const struct verdict_options *options);

/* Sets `retained` and `peak`. */
void judgement_set_amounts(struct judgement *judgement, const struct sketch *series);

/* A clause that completes "inconclusive: ...". */
const char *doubt_describe(enum doubt doubt);

#endif
