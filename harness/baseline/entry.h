/* A run as a baseline's entry. A comparison is then between two entries. */
#ifndef MEMSLOPE_BASELINE_ENTRY_H
#define MEMSLOPE_BASELINE_ENTRY_H

#include "measure/measurement.h"

struct entry entry_from_measurement(const struct measurement *measurement,
                                    const struct measure_options *options);

/*
 * Gives a hand-edited entry's metrics and phases the letter case of the run's. A misspelt metric is
 * an error, since it would count as one that the entry lacks, and never be compared.
 */
int entry_match_names(struct entry *edited, const struct entry *measured);

#endif
