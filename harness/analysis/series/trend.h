/* The straight line along the floor of a curve. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_TREND_H
#define MEMSLOPE_ANALYSIS_SERIES_TREND_H

#include "analysis/series/curve.h"

struct trend {
    double slope;
    double margin; /* the true slope is within this of `slope`; infinite with too few points */
    double span;   /* from the first floor to the last */

    /* The floor strays no further than the series falls anyway, and is drawn back to the line. */
    bool in_noise;
};

/*
 * Fits the lowest points of equal blocks of time after `from`. Narrow blocks average noise, and
 * wide ones see under long-lived garbage, so this takes the width that gives the smallest margin.
 * The margin is as unlikely to be exceeded as a normal deviate of `sigmas`.
 */
struct trend trend_fit(const struct curve *curve, double from, double sigmas);

/* Least squares. `residuals` gets how far each point lies above the line. */
double line_fit(const double *time, const double *value, int count, double *residuals);

#endif
