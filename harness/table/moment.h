/* Dates, times of day and durations, as seconds. */
#ifndef MEMSLOPE_MOMENT_H
#define MEMSLOPE_MOMENT_H

#include <stdbool.h>

struct moment {
    double seconds;
    bool has_date, has_time;
};

/* `day_first` settles dates like 01/02/2026. A time with no zone is taken as UTC. */
bool moment_parse(const char *text, bool day_first, struct moment *moment);

/* In either order. */
bool is_moment(const char *text);

static inline bool could_be_unix_time(double seconds)
{
    return seconds > 1e9 && seconds < 4e9;
}

#endif
