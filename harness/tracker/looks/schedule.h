/* When to have the supervisor look for pointers. See docs/internals/holders.md. */
#ifndef MEMSLOPE_TRACKER_LOOKS_SCHEDULE_H
#define MEMSLOPE_TRACKER_LOOKS_SCHEDULE_H

#include <stdint.h>

void looks_start(void); /* with the process */

/* The holder of the marks' lock calls these: the last two just after a checkpoint. */
void looks_start_loop(void);
void looks_consider(int64_t iteration);
void looks_consider_last(int64_t iteration);

/* For how long looks have held the program up, in nanoseconds. */
int64_t looks_time_taken(void);

#endif
