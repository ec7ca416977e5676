/* What a baseline records, and what comparing a run with it found. See docs/reference/baselines.md.
 */
#ifndef MEMSLOPE_MODEL_BASELINE_H
#define MEMSLOPE_MODEL_BASELINE_H

#include "model/metrics.h"
#include "model/options.h"
#include "model/values.h"
#include "model/verdict.h"

/* What tells one entry from another. The lists are by library. */
struct platform {
    struct named_texts versions, builds;
    int64_t ranks;
};

/* Shares, where 1 is 100%. */
struct tolerances {
    double slope;
    double slope_elsewhere; /* for another version or build */
    double retained;
    int64_t retained_bytes;
};

#define DEFAULT_TOLERANCES                                                                         \
    {                                                                                              \
        0.05, 0.25, 0.05, 2 << 20                                                                  \
    }

/* Every figure is the largest over ranks and launches. */
struct recorded_metric {
    const char *name;
    enum verdict verdict;
    double slope, lowest_slope;
    double growing_ranks;
    bool intermittent; /* it grew in only some launches */
    double growing_launches;
    struct optional retained, peak;
    enum unit unit;       /* only of a run; it is not stored */
    enum outcome outcome; /* only in a comparison */
};

struct recorded_metrics {
    LIST_OF(struct recorded_metric);
};

struct recorded_change {
    const char *name; /* the metric's */
    double bytes;
};

struct recorded_phase {
    const char *name;
    struct {
        LIST_OF(struct recorded_change);
    } changes;
};

struct entry {
    const char *reason, *link; /* written by hand */
    struct platform platform;
    int64_t iterations, launches;
    struct measure_options options; /* the stored ones */
    struct tolerances tolerances;
    struct recorded_metrics metrics;
    struct {
        LIST_OF(struct recorded_phase);
    } phases;
    struct texts ungated; /* the other metrics of a run; they are not stored */
};

struct entries {
    LIST_OF(struct entry);
};

enum match { MATCH_UNSTATED, MATCH_EXACT, MATCH_OTHER_BUILD, MATCH_OTHER_VERSION };

/* Of the entry that a run was compared with. */
struct entry_summary {
    const char *description;
    struct named_texts libraries;
    int64_t ranks, iterations;
    const char *reason, *link;
};

struct difference {
    const char *metric;
    enum outcome outcome;
    const char *text;
};

/* A result's "baseline". */
struct comparison {
    enum outcome outcome;
    const char *file;
    const char *platform; /* without an entry: what the run was on, in words */

    const struct entry_summary *entry; /* if this is NULL, so is the rest */
    enum match match;
    struct tolerances tolerances;
    struct {
        LIST_OF(struct difference);
    } differences;
    struct recorded_metrics metrics; /* those that both have; `items` is NULL without an entry */
    struct texts not_recorded, not_measured;
    bool strict;
};

#endif
