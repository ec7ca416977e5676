/* Notices a series that climbs and falls back, as the size of a job that is restarted does. */
#ifndef MEMSLOPE_FIT_CLIMBS_H
#define MEMSLOPE_FIT_CLIMBS_H

#include <stdint.h>

/* Starts zeroed. */
struct climbs {
    int64_t count;  /* of those that have ended in a fall, and been followed by another */
    double highest; /* of their tops */

    int64_t rows, rises; /* in the one under way */
    double start, last;
    int64_t ended;
};

void climbs_add(struct climbs *climbs, double value);

#endif
