/* What the process has run out of, and what a longer launch could. */
#ifndef MEMSLOPE_PRESSURE_H
#define MEMSLOPE_PRESSURE_H

#include "tracker/sampling/kernel_metrics.h"

/* At a tick, under the marks' lock, once the meters are sampled. */
void pressure_note(int64_t iteration, const struct kernel_metrics *kernel);

/* As the process exits with an error: it may have run out since the last survey. */
void pressure_note_failure(void);

#endif
