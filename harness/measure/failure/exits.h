/* How each rank ended, from the notes that the supervisors leave in a launch's folder. */
#ifndef MEMSLOPE_MEASURE_FAILURE_EXITS_H
#define MEMSLOPE_MEASURE_FAILURE_EXITS_H

#include "record/protocol.h"

#include <stdbool.h>
#include <stddef.h>

struct exits {
    struct exit_note *notes; /* by rank, then process; the caller frees them */
    size_t count;
};

/* Without a launcher, a note's rank is inherited from someone's job, and is replaced by 0. */
struct exits exits_read(const char *folder, bool has_launcher);

/* NULL unless a supervisor started that very process. */
const struct exit_note *exits_find(const struct exits *exits, int rank, int pid);

/* When one rank fails the launcher ends the others. This is the one that began it, or NULL. */
const struct exit_note *exits_first_failure(const struct exits *exits);

/* The ranks whose supervisor still runs, or was killed itself. */
size_t exits_unfinished(const struct exits *exits);

#endif
