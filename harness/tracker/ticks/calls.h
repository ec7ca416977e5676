/* --tick-on: every import of the function is pointed at a stub that ticks. */
#ifndef MEMSLOPE_CALLS_H
#define MEMSLOPE_CALLS_H

#include "tracker/imports/image.h"

/* Is this the function, under any of its names? */
bool calls_are_ticks(const char *name);

/* For each import of each module, once the probes have had their turn. */
void calls_redirect(const struct image *image, struct import import,
                    const struct dl_phdr_info *program);

/* Likewise by the clock, where a few functions' calls are only counted. One that fails is not. */
void calls_tally(const struct image *image, struct import import,
                 const struct dl_phdr_info *program);

/* What dlsym() is to return in place of the function. */
void *calls_stand_in(void *function);

/* Only the calls between these two count. */
void calls_start(void);
void calls_stop(void);

void calls_after_fork(void);

#endif
