/* Tells known growth that shows in another place from growth that is new. No I/O. */
#ifndef MEMSLOPE_BASELINE_MOVES_H
#define MEMSLOPE_BASELINE_MOVES_H

#include "model/baseline.h"

/* Whether the metric is one of the kinds of memory that another build may keep the same thing in.
 */
bool moves_may_involve(const char *metric);

/* Whether what some of those have gained, others have lost, within this tolerance. */
bool moves_between_metrics(const struct entry *recorded, const struct entry *measured,
                           double tolerance);

/* In any metric. A stripped program has no names, so its growth may be that of any function. */
bool moves_is_same_cause(const struct cause *a, const struct cause *b);

enum cause_standing {
    CAUSE_KNOWN, /* or there is no telling, as when the entry was recorded without stacks */
    CAUSE_NEW,
    CAUSE_STEEPER,
};

/*
 * Of one of the causes that were measured. `moved` is what moves_between_metrics() said. Sets
 * `before` to the slope that the entry has for it.
 */
enum cause_standing moves_judge_cause(const struct entry *recorded, const struct entry *measured,
                                      const struct cause *cause, bool moved, double *before);

#endif
