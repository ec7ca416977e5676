/* Dates, times of day and durations, as seconds. */
#ifndef MEMSLOPE_FIT_TIME_VALUE_H
#define MEMSLOPE_FIT_TIME_VALUE_H

#include <stdbool.h>

struct time_value {
    double seconds;
    bool has_date, has_time;
};

/* `day_first` settles dates like 01/02/2026. A time with no zone is taken as UTC. */
bool time_value_parse(const char *text, bool day_first, struct time_value *when);

/* In either order. */
bool is_time(const char *text);

static inline bool could_be_unix_time(double seconds)
{
    return seconds > 1e9 && seconds < 4e9;
}

#endif
