/* Splits `mapped`, `shared` and `fds` into groups by name. Under the marks' lock. */
#ifndef MEMSLOPE_BREAKDOWN_H
#define MEMSLOPE_BREAKDOWN_H

#include "tracker/sampling/kernel_metrics.h"

/* For a record that has just been opened. */
void breakdown_reset(void);

/* A survey that reads the mappings clears their groups, then adds each one's share of a metric. */
void breakdown_clear_mappings(void);
void breakdown_add_mapping(enum builtin_metric metric, const char *name, int64_t bytes);
void breakdown_exclude_anonymous(int64_t bytes); /* from `mapped` */

/* After the survey at a tick, or with 0 at the loop's start: saves the groups that changed. */
void breakdown_save(int64_t iteration, const struct kernel_metrics *kernel);

#endif
