/* What a process's stacks add to its verdicts: suppression, and growth that a total hides. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_ATTRIBUTION_H
#define MEMSLOPE_MEASURE_LAUNCH_ATTRIBUTION_H

#include "analysis/sites/site.h"
#include "measure/launch/rank.h"
#include "model/result.h"
#include "suppress/suppress.h"

/* Keeps symbols and matches for all ranks and launches of one program. */
struct attribution;

/* Makes one, or keeps the one there if it has these suppression files: a pipe reads only once. */
int attribution_prepare(struct attribution **attribution, const struct measure_options *options);
void attribution_free(struct attribution *attribution);

/* Reads the stacks beside a process's record, and selects them for the calls below. */
int attribution_read(struct attribution *attribution, const struct rank *rank,
                     struct stack_record *stacks);

/* Revises a rank's judgements. Where stacks are suppressed, the record gets the others' series. The
 * Python packages in them are added to `libraries`. */
void attribution_refine(struct attribution *attribution, struct rank *rank, struct record *record,
                        const struct measure_options *options, struct result_libraries *libraries);

/* A metric's stacks that this entry suppresses, or for NULL those that are judged. */
struct stack_set attribution_stacks(struct attribution *attribution,
                                    const struct stack_record *stacks, const char *metric,
                                    const struct suppression *entry);

const struct suppressions *attribution_suppressions(const struct attribution *attribution);

struct symbols *attribution_symbols(const struct attribution *attribution);

/* With lines and inlined functions, or with just enough for one-time costs. */
struct tracer attribution_tracer(struct attribution *attribution, bool with_lines);

#endif
