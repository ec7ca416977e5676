/* A program that fails seldom says what it has run out of. */
#ifndef MEMSLOPE_MEASURE_FAILURE_EXHAUSTION_H
#define MEMSLOPE_MEASURE_FAILURE_EXHAUSTION_H

#include "measure/launch/launch.h"

/* "descriptors (ulimit -n)" */
const char *shortage_name(enum shortage shortage);

/* A clause that names what was all but used up, for the caller to free; or NULL. */
char *exhaustion_guess(const struct launch *launch);

#endif
