/* A measurement as a baseline's entry. A comparison is then between two entries. */
#ifndef MEMSLOPE_BASELINE_ENTRY_H
#define MEMSLOPE_BASELINE_ENTRY_H

#include "measure/measurement.h"

#include <jansson.h>

/* Every figure is the largest over ranks and launches. */
json_t *entry_from_measurement(const struct measurement *measurement,
                               const struct measure_options *options);

json_t *entry_default_tolerances(void);

/*
 * Gives a hand-edited entry's metrics the letter case of the run's. A misspelt built-in name is an
 * error, since the metric would count as one that the entry lacks, and never be compared.
 */
int entry_match_metric_names(const json_t *entry, const struct measurement *measurement);

#endif
