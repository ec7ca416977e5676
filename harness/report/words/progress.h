/* A job that is still running, in words. The texts are in the pool. */
#ifndef MEMSLOPE_WORDS_PROGRESS_H
#define MEMSLOPE_WORDS_PROGRESS_H

#include "model/result.h"

const char *progress_clock(double seconds); /* "3:07", "26:03:07" */

/* "1.2 GB now, peak 1.5 GB allocated, growing 5 MB/s, 4 GB limit in 9 min", in ASCII. */
const char *progress_status(const struct result *result);

/* When a result was written, and what it means if it stays so. */
const char *progress_remark(const struct result *result);

#endif
