/* Growth from the first tick on. The largest single step is left out: it may be a one-time cost. */
#ifndef MEMSLOPE_CLIMB_H
#define MEMSLOPE_CLIMB_H

#include "tracker/survey.h"

struct climb {
    int64_t first, last, largest_step;
};

static inline int64_t climb_to(struct climb *climb, int64_t level, int64_t iteration)
{
    if (level == SURVEY_UNKNOWN)
        return 0;
    if (iteration == 1)
        *climb = (struct climb){level, level, 0};
    if (level - climb->last > climb->largest_step)
        climb->largest_step = level - climb->last;
    climb->last = level;
    return level - climb->first - climb->largest_step;
}

#endif
