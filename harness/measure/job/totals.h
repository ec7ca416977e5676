/* What all of a job's processes on one node hold together, over the job's time. */
#ifndef MEMSLOPE_MEASURE_JOB_TOTALS_H
#define MEMSLOPE_MEASURE_JOB_TOTALS_H

#include "measure/launch/workers.h"

/* Ticks here are counted from the job's start. */
struct node_totals {
    const char *host; /* in the pool */
    int processes;
    struct sketch resident; /* pages that the processes share count once */
    struct sketch heap;

    /* Without what each process's own verdict has explained. It shows processes that pile up. */
    struct sketch unexplained;
};

/* Adds up processes as their records are read, one node at a time or in any order. */
struct totals;

struct totals *totals_new(const struct relatives *all, int64_t started_at, double period);

/* Returns the job's tick at which the process began. `rank` has its verdicts, or is NULL. */
int64_t totals_add(struct totals *totals, const struct relative *process,
                   const struct record *record, const struct rank *rank);

size_t totals_node_count(const struct totals *totals);
void totals_of_node(const struct totals *totals, size_t index, struct node_totals *node);
void totals_free(struct totals *totals);

#endif
