/* A baseline file on disk. */
#ifndef MEMSLOPE_BASELINE_FILE_H
#define MEMSLOPE_BASELINE_FILE_H

#include "model/baseline.h"

enum { BASELINE_MAX_BYTES = 16 << 20 };

/* For an update, a file that does not exist reads as empty. */
int baseline_read(const char *path, bool for_update, struct entries *entries);

/*
 * Puts the entry in place of the one for the same versions and rank count, whose reason, link and
 * tolerances it inherits. The file is read again under a lock, so concurrent updates lose nothing.
 */
int baseline_store(const char *path, const struct entry *entry);

#endif
