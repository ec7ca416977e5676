/* A sweep beside its baseline, cause by cause. No I/O. See docs/reference/sweep.md. */
#ifndef MEMSLOPE_BASELINE_SUITE_H
#define MEMSLOPE_BASELINE_SUITE_H

#include "model/sweep.h"

/* The first whose MPIs include all of these libraries' MPIs, or NULL. */
struct known_suite *known_suite_for(const struct sweep_baseline *baseline,
                                    struct named_texts libraries);

/* Sets the outcome of a measured test and of each of its causes, and lists the differences. */
void known_suite_compare(const struct known_suite *suite, const struct tolerances *tolerances,
                         struct sweep_test *test);

/* What the sweep measured, with what `old` has of the tests that are to be kept. It may be NULL. */
struct known_suite known_suite_record(const struct known_suite *old, const struct sweep *sweep,
                                      bool keeps_other_tests);

#endif
