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

struct platforms {
    LIST_OF(struct platform);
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

static inline struct recorded_metric recorded_as_flat(const char *name)
{
    return (struct recorded_metric){name, VERDICT_FLAT, .retained = known(0), .peak = known(0)};
}

/* Where some of a metric's growth comes from. No text is NULL. */
struct cause {
    const char *metric;
    const char *library, *entry; /* the one that holds the memory, and the call into it */
    const char *function;        /* else that of the program which allocates */
    double slope;
    bool pool; /* it grows in steps, so the call may be only the one that found a pool empty */

    /* Only of a run. */
    bool is_certain;    /* it grows by itself, and is more than a share of uneven growth */
    double least_slope; /* then, the low end of its interval */
    const char *place;  /* "solver.c:88" */
};

/* "libfoo-1.2.so.3" is "libfoo", and every part of a library in the table has that one's name. */
const char *cause_library_name(const char *module);

/* Whether it is in a function of the program that other programs may have too: any but main(). */
bool cause_is_in_helper(const struct cause *cause);

/* "in hdf5, under H5Dread (reader.c:41)", "in solve (solver.c:88)" */
const char *cause_describe(const struct cause *cause);

struct causes {
    LIST_OF(struct cause);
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

enum { RECORDED_LAUNCHES = 3 };

struct entry {
    const char *reason, *link; /* written by hand */
    struct platform platform;
    struct platforms also; /* with the same ranks, on which a run was the same */
    int64_t iterations, launches;
    struct measure_options options; /* the stored ones */
    struct tolerances tolerances;
    struct recorded_metrics metrics;
    struct texts flat; /* unless `items` is NULL, nothing is known of the metrics in neither list */
    struct causes causes;
    struct {
        LIST_OF(struct recorded_phase);
    } phases;

    /* These are not stored. */
    struct texts ungated;     /* the other metrics of a run */
    size_t index, also_index; /* in a file: which entry, and which of its platforms */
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
    struct causes new_causes;        /* steepest first */
    struct recorded_metrics metrics; /* those that both have; `items` is NULL without an entry */
    struct texts not_recorded, not_measured;
    bool strict;
};

#endif
