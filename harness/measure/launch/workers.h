/*
 * A worker is a measured process that another measured process has started. This decides how each
 * ended, and whether it lasted long enough for its growth to count. See docs/reference/workers.md.
 */
#ifndef MEMSLOPE_MEASURE_LAUNCH_WORKERS_H
#define MEMSLOPE_MEASURE_LAUNCH_WORKERS_H

#include "measure/launch/rank.h"

/* What a record's header says, and what the others say of it. */
struct relative {
    const char *path;
    int rank, pid;
    uint64_t host, family; /* hashes */
    struct record_lineage lineage;
    enum record_state state;
    int64_t iterations;
    bool is_filter; /* such as grep, beside a script's real program */

    const struct relative *elder; /* its nearest ancestor that ticks; NULL unless it is a worker */
    bool was_dismissed;           /* the program told it to end */
    int crash_signal;
    double node_began, node_ended; /* the first birth on its host, and the last sign of life */
};

/* What a launch has to say of the children that are not among its ranks, or not as measured. */
struct worker_tally {
    size_t ended_growing;               /* they grew, but did not last */
    double steepest;                    /* of those, in bytes per iteration */
    size_t unmeasured;                  /* for want of room, or after a fault */
    size_t crashes;                     /* of children that hardly took part in the loop */
    int crash_signal;                   /* of the first of those */
    size_t other_users;                 /* unmeasured, because they dropped root */
    const char *fault, *unseen_program; /* as in struct family; NULL for none */
};

struct relatives {
    struct relative *items; /* one for each path: by rank, and within that by age */
    size_t count;
    struct totals *totals; /* the caller's, for a job; else NULL */
};

/* It borrows the paths. The caller frees `items`. */
struct relatives relatives_read(const char *folder, const struct string_list *paths,
                                struct worker_tally *tally);

/*
 * Makes the record of a process whose end was no failure read as if it had exited well. Returns how
 * a worker failed, as a status of waitpid(), or 0.
 */
int worker_settle(const struct relative *process, struct record *record,
                  const struct measure_options *options);

/*
 * Once a process has been judged. Bounds the growth of a worker that did not last, and by the clock
 * that of any such process. False to leave it out.
 */
bool worker_counts(const struct relatives *all, const struct relative *worker, struct rank *rank,
                   const struct record *record, const struct measure_options *options,
                   struct worker_tally *tally);

#endif
