/* When a curve rose for good, how evenly, and whether it is likely to again. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_RISES_H
#define MEMSLOPE_ANALYSIS_SERIES_RISES_H

#include "analysis/series/curve.h"

struct rises {
    int count;    /* rises that begin within 1/32 of the run count as one */
    bool sharp;   /* each was a jump, rather than a drift that added up to the tolerance */
    double total; /* of their sizes */
    double end;   /* when the last was over; 0 with none */
    double still; /* for how long nothing has risen since */

    double longest_pause, second_longest_pause; /* between rises */
    bool regular;                               /* all the long pauses are alike */

    /* An episode is whatever rose after a pause. A fill that was under way at `from` is none. */
    int episodes;
    bool brief; /* every episode was over at once, as an allocation is */
    struct episode {
        double start, size;
    } latest, previous;
};

/* Finds each time after `from` that what is kept gained more than `tolerance`. */
struct rises rises_find(const struct curve *curve, double from, double tolerance);

/* Whether the present stillness is no longer than the earlier pauses lead one to expect. */
bool rises_continue(const struct rises *rises, double run_length);

/* Whether it is so much longer that they cannot explain it. */
bool rises_ended(const struct rises *rises, double run_length);

/* Where the rise after `from` is centred: 0.5 for steady growth, less if it slows down. */
struct balance {
    double centre;
    double error; /* how far the roughness of the rise moves the centre by chance */
};

struct balance rises_balance(const struct curve *curve, double from);

/*
 * A pool or a table: at least three steps, each lasting as long as its size pays for, the next not
 * yet overdue. Their slope does not depend on where in a step the run ended.
 */
bool staircase_find(const struct curve *curve, double tolerance, double *slope, double *margin);

#endif
