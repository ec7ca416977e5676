/* A sketch as the verdict reads it: values from the first sample, times from the one before it. */
#ifndef MEMSLOPE_ANALYSIS_SERIES_CURVE_H
#define MEMSLOPE_ANALYSIS_SERIES_CURVE_H

#include "record/sketch.h"

#include <stdbool.h>

struct curve {
    int count;
    double length; /* of the run */
    bool sparse; /* most iterations were not sampled, so a step lies anywhere between two points */
    double time[SKETCH_BUCKETS], value[SKETCH_BUCKETS];

    /* What is never given back: the lowest value from each point on. It only rises. */
    double kept[SKETCH_BUCKETS];
    int trusted; /* points of `kept`; what rose after them may be garbage that is yet to be freed */
};

/* The sketch must have a point. */
void curve_from_sketch(struct curve *curve, const struct sketch *sketch);

/*
 * Takes out the one or two jumps after `from` that dwarf all others, which are one-time allocations
 * and no part of a slope. Noise blurs their sizes: returns how much of them may be left.
 */
double curve_remove_outlying_jumps(struct curve *curve, double from);

/* The last point at or before a time, else the first point. */
int curve_point_at(const struct curve *curve, double time);

/* `kept`, interpolated. */
double curve_kept_at(const struct curve *curve, double time);

/* The time of the last trusted point. */
double curve_horizon(const struct curve *curve);

/* The largest drop from any point to a later one, between two times. */
double curve_largest_fall(const struct curve *curve, double from, double to);

/* The largest drop of the floor after `from`. A leak never lowers the floor, so this is noise. */
double curve_noise(const struct curve *curve, double from);

#endif
