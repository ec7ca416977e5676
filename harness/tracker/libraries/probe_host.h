/* The tracker's side of tracker/probe.h. */
#ifndef MEMSLOPE_PROBE_HOST_H
#define MEMSLOPE_PROBE_HOST_H

#include "tracker/tracker.h"

/* Has any probe left PROBE_IDLE? Until then there is nothing to read. */
extern INTERNAL bool probes_active;

/* When the process starts, with the heap paused. */
void probes_load(void);

/* Runs the at_survey polls. The marks' lock must not be held. */
void probes_survey(void);

/* Brings the probes' meters and their states in the record up to date. Under the marks' lock. */
void probes_read(void);

/* For a record that has just been opened. */
void probes_reset(void);

void probes_after_fork(void);

#endif
