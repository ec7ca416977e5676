/*
 * A library's free list hands one call's block to another, so a leak shows under the innocent call
 * that next finds the list empty. One more launch, with the lists off, gives the true stacks. They
 * also change how addresses are reused, and so what grows: that launch has no say in the verdict.
 */
#ifndef MEMSLOPE_MEASURE_FREE_LISTS_H
#define MEMSLOPE_MEASURE_FREE_LISTS_H

#include "measure/measurement.h"

/* Sets `without_free_lists`, if the heap grows in such a library and a launch can be afforded. */
void free_lists_launch(struct measurement *measurement, const struct measure_options *options,
                       const struct launcher *launcher);

/* The same rank in that launch, if its heap grew there too; else NULL. */
const struct rank *free_lists_rank(const struct measurement *measurement, const struct rank *rank);

/* One rank's sites of one metric, and the slope that they leave unexplained. */
struct traced_growth {
    struct result_sites sites;
    double remainder;
};

/* Marks the sites that free lists may have misplaced, and tells whether there are any. */
bool free_lists_mark(struct traced_growth *growth);

/*
 * Puts the sites that were found without the lists in place of the marked ones, and scales them to
 * the same slope. It changes nothing if they grow too differently to have the same causes.
 */
void free_lists_replace(struct traced_growth *growth, struct traced_growth without);

#endif
