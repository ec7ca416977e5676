/* The marks of memslope.h, as the tracker carries them out. */
#ifndef MEMSLOPE_MARKS_H
#define MEMSLOPE_MARKS_H

#include "tracker/tracker.h"

#include <memslope.h>

/* The table for the program. Where the ticks come from elsewhere, its own do not count. */
const struct memslope_hooks *marks_hooks(void);

/* Starts the loop of a program that has no count of its own. Returns the one that was asked for. */
long marks_begin(void);

INTERNAL void marks_tick(void);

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
