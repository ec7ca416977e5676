/* What was found out about one program: the launches that count, and how they came about. */
#ifndef MEMSLOPE_MEASUREMENT_H
#define MEMSLOPE_MEASUREMENT_H

#include "measure/launch/launch.h"

struct measurement {
    struct launch **launches; /* at the final count; at least one */
    size_t launch_count;
    struct result_search search; /* every launch so far */
    struct texts notes;          /* sentences on what happened on the way */
    struct texts launcher;
    struct attribution *attribution;
    struct launch *without_free_lists; /* for sites alone; NULL if there was none */
};

/* A metric over all launches. */
struct metric_tally {
    const struct launch *launch; /* the worst, or NULL if none has the metric */
    const struct worst_metric *worst;
    size_t growing_launches;
    double lowest_slope;    /* of the launches that grow */
    size_t growing_ranks;   /* the most in one launch */
    int64_t retained, peak; /* the most on one rank */
};

/* The launch that failed or was skipped, else the one with the worst verdict. */
struct launch *measurement_worst_launch(const struct measurement *measurement);

enum launch_outcome measurement_outcome(const struct measurement *measurement);
size_t measurement_growing_launches(const struct measurement *measurement);

/* In the order of their first appearance. */
struct texts measurement_metric_names(const struct measurement *measurement);
struct metric_tally measurement_tally(const struct measurement *measurement, const char *metric);

void measurement_drop_launches(struct measurement *measurement);
void measurement_free(struct measurement *measurement);

#endif
