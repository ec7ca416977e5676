/* How long a launch can be made, going by the last one, before it overruns or kills the program. */
#ifndef MEMSLOPE_MEASURE_SEARCH_FORECAST_H
#define MEMSLOPE_MEASURE_SEARCH_FORECAST_H

#include "measure/measurement.h"

/* What the machine has left, for all ranks together. */
struct headroom {
    double memory, shared_memory, disk; /* bytes */
    double mappings;                    /* for each process */
    double threads;
};

/* What a rank held at its first tick, in a launch of this length. */
struct setup {
    double iterations, bytes;
};

struct allowance {
    double seconds;           /* for one launch */
    double timeout;           /* 0 for none */
    double fixed_seconds;     /* of a launch, whatever its length */
    struct setup first_setup; /* of the search */
    double max_growth;
    struct headroom headroom;
};

struct reach {
    double iterations;
    enum length_limit limit; /* what runs out there */
};

/* Infinite where this machine does not say. */
struct headroom forecast_headroom(void);

struct setup forecast_setup(const struct launch *launch);
struct reach forecast_reach(const struct launch *launch, const struct allowance *allowance);
double forecast_seconds(const struct launch *launch, double fixed_seconds, int64_t iterations);

#endif
