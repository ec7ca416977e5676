/* What grows where, in terms that outlast edits to a program and upgrades of its libraries. */
#ifndef MEMSLOPE_MEASURE_CAUSES_H
#define MEMSLOPE_MEASURE_CAUSES_H

#include "measure/measurement.h"

/*
 * Of the gated metrics that grow, on any rank and in any launch. Steepest first. With
 * `past_free_lists`, the heap's are those of the launch without free lists, as its sites are.
 */
struct causes causes_find(const struct measurement *measurement,
                          const struct measure_options *options, bool past_free_lists);

#endif
