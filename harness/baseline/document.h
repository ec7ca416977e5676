/* The JSON of a baseline, kept as people have edited it, and short enough to review. */
#ifndef MEMSLOPE_BASELINE_DOCUMENT_H
#define MEMSLOPE_BASELINE_DOCUMENT_H

#include "model/sweep.h"

struct json_t;

/* Checks it. An entry that serves several platforms gives one for each. They borrow from it. */
int baseline_document_read(struct json_t *stored, struct entries *entries);

/* A document with no entry, in the pool. */
struct json_t *baseline_document_new(bool is_for_sweep);

/* A sweep's. The second is in the pool, and has the comments of the one that it was read from. */
int baseline_document_read_sweeps(struct json_t *stored, struct sweep_baseline *baseline);
struct json_t *baseline_document_of_sweeps(const struct sweep_baseline *baseline,
                                           struct json_t *old);

/* Records the entry, and brings the rest to the current format. `entries` are those read from it.
 */
void baseline_document_put(struct json_t *stored, struct entries entries,
                           const struct entry *entry);

/* With a line for each thing that a reviewer would ask about. */
const char *baseline_document_text(struct json_t *stored);

#endif
