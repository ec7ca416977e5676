/* A baseline file on disk. */
#ifndef MEMSLOPE_BASELINE_FILE_H
#define MEMSLOPE_BASELINE_FILE_H

#include "model/sweep.h"

enum { BASELINE_MAX_BYTES = 16 << 20 };

/* For an update, a file that does not exist reads as empty. */
int baseline_read(const char *path, bool for_update, struct entries *entries);

/*
 * Puts the entry in place of the one for the same versions and rank count, whose reason, link and
 * tolerances it inherits. The file is read again under a lock, so concurrent updates lose nothing.
 */
int baseline_store(const char *path, const struct entry *entry);

/* The same two for a sweep. Tests that it did not include are dropped, unless they are kept. */
int baseline_read_sweeps(const char *path, bool for_update, struct sweep_baseline *baseline);
int baseline_store_sweep(const char *path, const struct sweep *sweep,
                         const struct measure_options *options, bool keeps_other_tests);

#endif
