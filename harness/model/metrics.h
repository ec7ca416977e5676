/* What memslope knows of each metric. metrics.def is the table. The tracker links this too. */
#ifndef MEMSLOPE_MODEL_METRICS_H
#define MEMSLOPE_MODEL_METRICS_H

#include <stdbool.h>
#include <stddef.h>

#define METRIC_UNEXPECTED "mpi.unexpected_messages"
#define METRIC_POSTED     "mpi.posted_receives"

enum builtin_metric {
#define BUILTIN_METRIC(id, ...) METRIC_##id,
#define PROBE_METRIC(...)
#include "model/metrics.def"
    BUILTIN_METRICS,
};

enum unit { UNIT_COUNT, UNIT_BYTES };

struct metric_spec {
    const char *name;
    enum unit unit;
    const char *library; /* whose probe feeds it; NULL for a built-in one */

    double max_floor; /* a run that could hide more growth per iteration than this is no pass */
    bool in_pages;    /* it moves by whole pages */
    int slack_pages;  /* how far a reading can be off */
    bool advisory;    /* it has no stacks, and counts towards the verdict only with --gate */
    bool by_name;     /* the tracker splits it by the names of its mappings or descriptors */

    const char *handle; /* what it counts, if the caller must release those: "1 MPI_Comm" */
    const char *plural; /* that word's ending after other numbers, if it has one */
    bool shares_row;    /* with its library's others, in a report, if it never rose */
};

/* By enum builtin_metric, then the probes', up to one without a name. */
extern const struct metric_spec metric_specs[];

/* NULL if the table has no such metric. */
const struct metric_spec *metric_spec_named(const char *name);

static inline bool metric_name_is_builtin(const char *name)
{
    const struct metric_spec *spec = metric_spec_named(name);

    return spec && !spec->library;
}

static inline const char *builtin_metric_name(enum builtin_metric metric)
{
    return metric_specs[metric].name;
}

/* As results store it. */
static inline const char *unit_name(enum unit unit)
{
    return unit == UNIT_BYTES ? "bytes" : "count";
}

#endif
