/* The stored options, between a baseline's entry and the command line. */
#ifndef MEMSLOPE_BASELINE_OPTIONS_H
#define MEMSLOPE_BASELINE_OPTIONS_H

#include "model/baseline.h"

/* Fails, naming the option, if the user gave one that the entry was not recorded with. */
int baseline_options_check(const struct measure_options *given, const struct entry *entry);

/*
 * What the user gave, and otherwise what the entry says, if it is not NULL. A run may add to an
 * entry's lists and flags. The entry's suppression files are left to suppress_paths_take().
 */
struct measure_options baseline_options_merge(const struct measure_options *given,
                                              const struct entry *entry);

/* Whether a run with one would measure as with the other. */
bool baseline_options_agree(const struct measure_options *a, const struct measure_options *b);

#endif
