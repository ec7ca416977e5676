/* What the allocator holds beside the live blocks, for the cause of a rise in `rss`. */
#ifndef MEMSLOPE_FOOTPRINT_H
#define MEMSLOPE_FOOTPRINT_H

#include "tracker/sampling/kernel_metrics.h"

/* After the survey at a tick, under the marks' lock. */
void footprint_note(int64_t iteration, const struct kernel_metrics *kernel);

#endif
