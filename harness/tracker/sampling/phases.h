/* Charges each change in a metric to the phase that is open. Under the marks' lock. */
#ifndef MEMSLOPE_PHASES_H
#define MEMSLOPE_PHASES_H

#include <stdbool.h>

/* Closes the open phase and opens this one. Inside the loop, the mark counts for peaks. */
void phases_enter(const char *name, bool loop_started);

/* At a tick, once the meters are read. */
void phases_note_tick(bool surveyed);

/*
 * At exit, before libraries tear down. If the open phase has had a tick it ended at the last one,
 * so that freeing things after the loop does not cancel the loop's growth.
 */
void phases_finish(void);

void phases_reset(void);

#endif
