/* Growth from the first tick on. The largest single step is left out: it may be a one-time cost. */
#ifndef MEMSLOPE_NET_GROWTH_H
#define MEMSLOPE_NET_GROWTH_H

#include "tracker/sampling/kernel_metrics.h"

struct net_growth {
    int64_t first, last, largest_step;
};

static inline int64_t net_growth_to(struct net_growth *growth, int64_t level, int64_t iteration)
{
    if (level == LEVEL_UNKNOWN)
        return 0;
    if (iteration == 1)
        *growth = (struct net_growth){level, level, 0};
    if (level - growth->last > growth->largest_step)
        growth->largest_step = level - growth->last;
    growth->last = level;
    return level - growth->first - growth->largest_step;
}

#endif
