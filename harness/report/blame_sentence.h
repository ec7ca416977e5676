/* Caller or library, in words, from a result's `blame` and `probes`. The caller frees the text. */
#ifndef MEMSLOPE_BLAME_SENTENCE_H
#define MEMSLOPE_BLAME_SENTENCE_H

#include "support/text.h"

#include <jansson.h>

/* The first finding that this metric's handles are left behind, or NULL. NULL matches any gated. */
const json_t *blame_for_handles(const json_t *result, const char *metric);

/* "your code leaves 1 MPI_Request per iteration, created by MPI_Isend at solver.c:88" */
char *blame_handles_sentence(const json_t *result, const json_t *finding);

/* Whole sentences, on all but the findings that sentence_verdict() words. */
struct string_list blame_remarks(const json_t *result);

/* Is this a count of handles that never rose? There are many, and they need no row each. */
bool blame_metric_is_quiet(const char *name, const json_t *metric);

#endif
