/*
 * A rise that sets in late, and ends the run: the process is killed for it, or is stopped by
 * --max-growth. Over the whole run it looks like a step, so it is judged by itself.
 */
#ifndef MEMSLOPE_ANALYSIS_SERIES_SURGE_H
#define MEMSLOPE_ANALYSIS_SERIES_SURGE_H

#include "analysis/series/verdict.h"
#include "record/stack_reader.h"

/*
 * For a series of bytes that was cut short. If it ends in a surge that `judgement` does not
 * explain, that becomes the surge's, and the iteration before the surge is returned; else 0.
 * `cap` is the growth at which the loop was stopped, or 0. A series that went beyond it is no pass.
 */
int64_t surge_judge(const struct sketch *series, int64_t cap, struct judgement *judgement);

/* The same for threads or descriptors. `passed_cap` if their memory may have stopped the loop. */
int64_t surge_judge_count(const struct sketch *series, bool passed_cap,
                          struct judgement *judgement);

/* Restarts the record at that iteration, with the levels of the last checkpoint up to it. */
void surge_cut_stacks(struct stack_record *stacks, int64_t onset);

#endif
