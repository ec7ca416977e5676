/* A baseline file on disk. It is kept as JSON throughout, so that hand edits survive an update. */
#ifndef MEMSLOPE_BASELINE_FILE_H
#define MEMSLOPE_BASELINE_FILE_H

#include <jansson.h>
#include <stdbool.h>

enum { BASELINE_MAX_BYTES = 16 << 20 };

/* The checked document, or NULL. For an update, a file that does not exist reads as empty. */
json_t *baseline_read(const char *path, bool for_update);

/*
 * Puts the entry in place of the one for the same versions and rank count, whose reason, link and
 * tolerances it inherits. The file is read again under a lock, so concurrent updates lose nothing.
 */
int baseline_store(const char *path, json_t *entry);

#endif
