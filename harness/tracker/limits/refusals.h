/* What the system has denied the program. A leak that is denied more looks like a full cache. */
#ifndef MEMSLOPE_REFUSALS_H
#define MEMSLOPE_REFUSALS_H

#include <stdbool.h>
#include <stddef.h>

/* Any thread may call these two. The first takes the failed call's error number. */
void refusals_note_memory(int error, size_t bytes);
void refusals_note_thread(void);

/* The smallest request for memory that has been refused since the last call, or SIZE_MAX. */
size_t refusals_take_memory(void);

/* Has a thread been refused since the last call? */
bool refusals_take_thread(void);

#endif
