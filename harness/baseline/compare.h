/* A run against a baseline's entry. No I/O. */
#ifndef MEMSLOPE_BASELINE_COMPARE_H
#define MEMSLOPE_BASELINE_COMPARE_H

#include "model/baseline.h"

/* `measured` is the run's own entry. It leaves `file` and `strict` unset. */
struct comparison *baseline_compare(const struct entry *recorded, const struct entry *measured);

#endif
