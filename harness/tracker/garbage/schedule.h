/*
 * When a Python program's cyclic garbage is collected and its caches are cleared, so that surveys
 * see only what it keeps. See docs/internals/garbage.md.
 */
#ifndef MEMSLOPE_GARBAGE_SCHEDULE_H
#define MEMSLOPE_GARBAGE_SCHEDULE_H

#include "tracker/tracker.h"

/* The process is Python. If not, only the first two functions may be called. */
extern INTERNAL bool garbage_is_watched;

void garbage_start(void);

/* In a forked child, which has its own time and its own loop. */
void garbage_reset(void);

/* Where Python itself makes the mark, it collects at once. No lock may be held. */
void garbage_before_mark(int64_t iteration, int64_t next_survey);

/* Otherwise Python is asked to, at its next safe point. */
void garbage_after_tick(int64_t iteration, int64_t next_survey);

/* True while garbage is left to pile up as it would without us. Such a tick is not sampled. */
bool garbage_is_left_alone(int64_t iteration);

#endif
