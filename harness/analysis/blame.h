/* Caller or library: what the handle counters say about the growth. See docs/reference/handles.md.
 */
#ifndef MEMSLOPE_ANALYSIS_BLAME_H
#define MEMSLOPE_ANALYSIS_BLAME_H

#include "model/result.h"

/* Messages sent less receives posted, in the loop, over all ranks. */
struct message_count {
    bool known;
    int64_t unmatched;
    int64_t in_flight; /* this many say nothing */
    int64_t by_stop;   /* and this many more may be due to the ranks stopping at different points */
};

/* One rank that was not watched is enough to turn a probe off. `reason_off` is NULL if it was. */
void blame_note_probe(struct result *result, const char *name, const char *reason_off);

/* Adds the findings to a finished result that has its metrics, sites and probes. */
void blame_result(struct result *result, const struct message_count *messages);

#endif
