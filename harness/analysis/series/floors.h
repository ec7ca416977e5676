/* A run by the clock as its verdict and its stages read it: the lowest sample of each equal span.
 */
#ifndef MEMSLOPE_ANALYSIS_SERIES_FLOORS_H
#define MEMSLOPE_ANALYSIS_SERIES_FLOORS_H

#include "record/sketch.h"

enum { FLOOR_SPANS = 96 };

/* A span without a sample has the last one before it. Ties go to the later sample. */
struct floors {
    double length; /* of the run, in ticks */
    double time[FLOOR_SPANS], value[FLOOR_SPANS];
};

/* The sketch must have a point. */
void floors_from_sketch(struct floors *floors, const struct sketch *sketch);

int floors_span_of(const struct floors *floors, int64_t tick);

/* What is never given back before span `last` ends: the lowest floor from each span up to that. */
void floors_kept(const struct floors *floors, int last, double kept[static FLOOR_SPANS]);

/* The rate at which the kept level rises between two spans, per tick. A single jump is left out. */
struct floor_rate {
    double slope, low, high;
};

struct floor_rate floors_rate(const struct floors *floors, int first, int last);

/* Rising. */
void sort_few(double *values, int count);

#endif
