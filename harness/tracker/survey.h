/* A survey reads the metrics that only the kernel knows. It costs microseconds to milliseconds. */
#ifndef MEMSLOPE_SURVEY_H
#define MEMSLOPE_SURVEY_H

#include "record/record.h"

#include <errno.h>
#include <stdbool.h>

/* A count of descriptors or bytes can be negative only through rounding, never this far. */
#define SURVEY_UNKNOWN INT64_MIN

struct survey {
    int64_t levels[BUILTIN_METRICS]; /* from METRIC_MAPPED on; SURVEY_UNKNOWN if unreadable */
    int64_t mappings;
    int64_t address_space;
    int error; /* why some levels are unknown, or 0 */
};

static inline bool survey_lacked_descriptors(const struct survey *survey)
{
    return survey->error == EMFILE || survey->error == ENFILE;
}

/* One thread at a time. */
struct survey survey_take(void);

/*
 * The tick of the survey after the one at `iteration`: each tick at first, then about 32 for each
 * doubling, and 64 in the last half of a loop of the planned length, whose last tick is one. So a
 * loop that ends early is covered too. They are jittered, lest they beat against a period of the
 * program's, but are the same in every launch.
 */
int64_t survey_next_tick(int64_t iteration, int64_t planned);

#endif
