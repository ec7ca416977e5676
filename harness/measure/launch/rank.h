/* One process's record, judged. It is small, so that thousands fit in memory. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_RANK_H
#define MEMSLOPE_MEASURE_LAUNCH_RANK_H

#include "analysis/series/verdict.h"
#include "measure/launch/probes.h"
#include "model/options.h"
#include "record/record.h"

/* How the stacks changed a metric's judgement. */
struct refinement {
    bool sharpened;          /* it is that of the stacks that leak, without the others' noise */
    bool suppressed;         /* it leaves some stacks out */
    double suppressed_slope; /* theirs, if they grow */
    double offset_slope;     /* of the stacks' growth, what the total lacks because others shrink */
};

struct metric {
    char *name;
    enum unit unit;
    bool gated;
    size_t series;              /* its index in the record */
    struct verdict_options how; /* for it, and for whatever is left of it to judge */
    struct judgement judgement;
    struct refinement refinement;
    int64_t surge_onset;    /* if not 0, the judgement is of what followed this iteration */
    bool is_of_node;        /* the judgement is of the sum over all processes there */
    int64_t *phase_changes; /* one for each of the rank's phases */
};

struct phase {
    char *name;
    int64_t visits;
    bool in_loop;
    bool estimated; /* for the metrics that come from the kernel */
};

/* Of the search for pointers in one process. */
struct rank_looks {
    unsigned failures; /* as in struct look_record */
    int64_t last;      /* the iteration of the last that succeeded, or 0 */
    bool loses;        /* stacks that grow also lose blocks */

    struct cache_finding *caches; /* by enum cache_id; may be NULL */
    size_t *cached, cached_count; /* the stacks that the heap's verdict leaves out for those */
};

/* Of `rss`, since the first tick. */
struct resident_rise {
    enum rss_cause cause;
    int64_t bytes;
    bool by_glibc;
};

struct rank {
    int number, pid;
    char *host, *program;
    char *record_path; /* exists as long as the launch does */
    enum record_state state;
    int exit_status;
    bool left_loop; /* by _exit(), short of the count that it took */
    enum shortage shortage;
    unsigned gaps; /* a set of enum gap */
    int64_t iterations;
    int64_t stacks_end; /* later checkpoints are of its tear-down */
    int64_t starts_at;  /* in a job: the tick of the job's at which it was born */
    bool is_repeated;   /* each iteration is a pass of its main */
    bool is_descendant; /* of the process that memslope started */
    int worker_of;      /* the process that ticks and has started it, or 0 */
    int failure;        /* of a worker: a status of waitpid(), or 0 */

    struct metric *metrics;
    size_t metric_count;
    struct phase *phases;
    size_t phase_count;
    struct rank_probes probes;
    struct rank_looks looks;
    size_t *drains, drain_count; /* stacks that the verdict leaves out, as they would hide growth */
    struct resident_rise resident;
    enum allocator_sight allocator_sight;
    struct record_garbage garbage;

    /* Known only by the clock. Each may be NULL. */
    const struct runtime_spec *runtime;
    const char *regular_call; /* a function for --tick-on */
};

void rank_judge(struct rank *rank, const struct record *record, const char *record_path,
                const struct measure_options *options);

/* Once the stacks have had their say: of a process that was cut short, looks for what ended it. */
void rank_judge_surges(struct rank *rank, const struct record *record, int64_t max_growth,
                       int64_t capacity);

void rank_free(struct rank *rank);

/* NULL if the rank has no such metric. */
const struct metric *rank_metric(const struct rank *rank, const char *name);

/* The worst over its gated metrics. */
enum verdict rank_verdict(const struct rank *rank);

static inline bool rank_was_stopped(const struct rank *rank)
{
    return rank->state >= RECORD_STOPPED_BY_GROWTH;
}

/* A gauge called "heap" must not be taken for the heap. The caller frees the name. */
char *gauge_metric_name(const char *name);

/* How one part of a metric, such as a site, is judged: --capacity is the whole's. */
struct verdict_options metric_options_for_part(const struct metric *metric);

/* By verdict, then slope, then what is retained. */
bool metric_is_worse(const struct metric *metric, const struct metric *than);

static inline bool series_is_advisory(size_t series)
{
    return series < BUILTIN_METRICS && metric_specs[series].advisory;
}

static inline bool metric_is_surveyed(const struct metric *metric)
{
    return metric->series >= METRIC_MAPPED && metric->series < BUILTIN_METRICS;
}

#endif
