/* What a baseline's values must say of each other, once each has the right type. */
#ifndef MEMSLOPE_BASELINE_CONSISTENCY_H
#define MEMSLOPE_BASELINE_CONSISTENCY_H

#include "model/baseline.h"

/* It also puts built-in metrics in their own letter case. An error names the entry and the key. */
int consistency_check(struct entries entries);
int consistency_check_options(const struct measure_options *options);

#endif
