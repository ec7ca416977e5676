/* Notices that a running launch has stopped ticking. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_STALL_H
#define MEMSLOPE_MEASURE_LAUNCH_STALL_H

#include "model/options.h"

struct stall {
    const struct measure_options *options;
    const char *folder;
    double patience; /* seconds without a tick */
    double since;    /* when the ticks were first seen at this total */
    int64_t ticks;
    bool timed_out; /* a pass took longer than --timeout */
};

/* For a whole launch; 0 if there is none. Under --repeat, --timeout is for each pass instead. */
double stall_launch_timeout(const struct measure_options *options);

struct stall stall_start(const struct measure_options *options, const char *folder);

/*
 * For process_spec's `look`. A program that may only be slow gets a warning. Ranks that wait for
 * one that has died would wait for ever, and then this returns false, as it does if a pass times
 * out.
 */
bool stall_look(void *stall, double seconds);

#endif
