/* The steady rises in a run by the clock, and what can be said of each. course.c rules on them. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_CLIMB_H
#define MEMSLOPE_ANALYSIS_SERIES_CLIMB_H

#include "analysis/series/floors.h"
#include "analysis/series/verdict.h"

/* Lengths, in spans of the run. */
enum {
    WHOLE = FLOOR_SPANS - 1,
    LATE = FLOOR_SPANS / 6, /* a shorter rise says nothing */
    HALF = FLOOR_SPANS / 2,
};

/* The run up to one span, as if it had ended there. */
struct view {
    const struct floors *floors;
    int last;
    double kept[FLOOR_SPANS];
};

/* A stretch in which what is kept rises steadily. */
struct climb {
    int first, last;
    double gain; /* without any single jump */
};

int climb_length(struct climb climb);

void view_cut_into_parts(const struct view *view, int first, int last, int parts, double *gains);

/* The spans for which memory of that amount has been held, and then given back after all. */
int view_longest_loan(const struct view *view, double amount);

/* Leaves out the spans at either end in which next to nothing happens. */
struct climb climb_trim(const struct view *view, struct climb climb);

struct climb climb_longest(const struct view *view, int last);

int climb_longest_pause(const struct view *view, struct climb climb);

/* What a rise that slows from quarter to quarter has yet to gain; or infinity if it does not. */
double view_left_to_gain(const struct view *view, int last);

/* The span in which the climb begins to be given back; or 0, unless half of it is. */
int climb_release(const struct view *view, struct climb climb);

/* Where it stops rising: at its end, or later if something faster follows without a pause. */
int climb_end_of_rising(const struct view *view, struct climb climb, int release);

/* A climb may begin with the end of another at quite a different pace, such as start-up. */
int climb_start_of_pace(const struct floors *floors, struct climb climb);

enum growth_shape climb_shape(const struct floors *floors, struct climb climb);

#endif
