/* A measurement against a baseline's entry. No I/O. */
#ifndef MEMSLOPE_BASELINE_COMPARE_H
#define MEMSLOPE_BASELINE_COMPARE_H

#include "measure/measurement.h"

#include <jansson.h>

/* In rising precedence, so that the outcome of several comparisons is their maximum. */
enum outcome { OUTCOME_SAME, OUTCOME_BETTER, OUTCOME_INCONCLUSIVE, OUTCOME_WORSE };

struct comparison {
    enum outcome outcome;
    bool exact;   /* the entry is for these very versions and builds */
    json_t *json; /* the result's "baseline"; the caller releases it */
};

struct comparison baseline_compare(const json_t *entry, const struct measurement *measurement,
                                   const struct measure_options *options);

#endif
