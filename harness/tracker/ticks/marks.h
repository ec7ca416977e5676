/* The marks of memslope.h, as the tracker carries them out. */
#ifndef MEMSLOPE_MARKS_H
#define MEMSLOPE_MARKS_H

#include "tracker/tracker.h"

/* Both take the program's own count, or 0, and return the one to run. The first starts the loop. */
long marks_begin(long iterations);
long marks_give_count(long iterations);

INTERNAL void marks_tick(void);
void marks_phase(const char *name);
void marks_gauge(const char *name, long long value);
void marks_skip(const char *reason);

/* In Python, these collect its garbage if that is due. */
void marks_tidy_before_begin(void);
void marks_tidy_before_tick(void);

/* A tick that has this number, which is above that of the last. */
void marks_tick_as(int64_t iteration);

/* From this tick of the leader's on, the process has no ticks but those. False if it cannot. */
bool marks_follow(int leader, int rank, int64_t tick);

/* A tick that has the number of the leader's latest. True if that made a survey. */
bool marks_tick_with_leader(int64_t tick);

/* Bytes that were mapped or unmapped, which may bring the next survey forward. From any thread. */
void marks_note_mapping(int64_t change);

/* When the program starts to exit, before its libraries tear down. It may be called again. */
void marks_finish(void);

/* What is still allocated now is never released. */
void marks_after_destructors(bool failed);

/* A forked child starts with no loop, and gets a record of its own if it makes a mark. */
void marks_after_fork(void);

#endif
