/* The verdicts of a process that ticked by the clock. See docs/reference/job.md. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_CLOCKED_H
#define MEMSLOPE_MEASURE_LAUNCH_CLOCKED_H

#include "analysis/series/course.h"
#include "measure/launch/attribution.h"

/* How the series at this index of a record is to be judged. */
struct course_scale clocked_scale(const struct record *record, size_t series, double period);

/*
 * Replaces the judgements that a loop would get, once suppressions and known caches are marked.
 * `record` must have its whole series, with their tear-down.
 */
void clocked_judge(struct attribution *attribution, struct rank *rank, const struct record *record,
                   const struct measure_options *options);

#endif
