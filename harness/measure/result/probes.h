/* Which probes watched, and whose fault the growth is. */
#ifndef MEMSLOPE_MEASURE_RESULT_PROBES_H
#define MEMSLOPE_MEASURE_RESULT_PROBES_H

#include "measure/measurement.h"

/* Adds `probes` and `blame` to a finished result that has its metrics and sites. */
void result_add_blame(struct result *result, const struct measurement *measurement);

#endif
