/* Stops a loop that passes its limits. */
#ifndef MEMSLOPE_GUARD_H
#define MEMSLOPE_GUARD_H

#include "record/record.h"

/* Each runs at a tick, under the marks' lock, once the meters are read, and may end the process. */
void guard_check_heap(int64_t iteration);
void guard_check_probes(int64_t iteration); /* those that count bytes, such as `device` */
void guard_check_survey(int64_t iteration);
void guard_stop(enum record_state why); /* unless the limits do not hold for this loop */

#endif
