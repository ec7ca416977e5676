/* Reads and judges the records in a launch's folder, one at a time. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_COLLECT_H
#define MEMSLOPE_MEASURE_LAUNCH_COLLECT_H

#include "measure/launch/launch.h"

/* What the records say beside the measurements. */
struct collection {
    bool marked, began; /* in some process */
    bool ran_own_count; /* as many ticks as it passed to memslope_begin() */
    int world_size;     /* 0 if no launcher gave one */
    char *skip_reason;
    char *fault;        /* the first that a tracker found */
    char *unreadable;   /* what is wrong with the first record that could not be read */
    char *failed_early; /* a program that began its loop, and failed before its first tick */
};

/* Fills in the launch's ranks, metrics, libraries, clock and pressure. */
struct collection collect_records(struct launch *launch, const struct measure_options *options,
                                  const struct launcher *launcher);
void collection_free(struct collection *collection);

#endif
