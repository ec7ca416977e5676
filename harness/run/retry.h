/* Whether a comparison with a baseline stands, or the program is run again. No I/O. */
#ifndef MEMSLOPE_RUN_RETRY_H
#define MEMSLOPE_RUN_RETRY_H

#include "model/result.h"

enum {
    LONGER_FACTOR = 4,
    CONFIRMING_RUNS = 2, /* growth in half of all launches would escape one half the time */
};

struct retry_state {
    enum outcome outcome; /* of the latest run */
    int64_t iterations, recorded_iterations;
    enum length_limit limit;
    int confirming_runs; /* so far */
};

enum retry {
    RETRY_NONE,
    RETRY_NONE_UNCONFIRMED, /* the first run was worse, and no other */
    RETRY_LONGER,           /* by LONGER_FACTOR */
    RETRY_TO_CONFIRM,
};

enum retry retry_next(const struct retry_state *state);

#endif
