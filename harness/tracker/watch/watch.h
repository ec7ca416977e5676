/* Samples the variables of --watch as gauges. */
#ifndef MEMSLOPE_WATCH_H
#define MEMSLOPE_WATCH_H

#include "tracker/tracker.h"

#include <stddef.h>

extern INTERNAL size_t watch_count;

/* When the process starts. */
void watch_start(void);

/* These two run under the marks' lock. The first is for a record that has just been opened. */
void watch_reset(void);
void watch_read(void);

#endif
