/*
 * The frame of a chart. Across, everything is placed in percent, so that a chart fills any width
 * and its labels keep their size. Labels lie outside the frame: what holds it leaves a margin.
 */
#ifndef MEMSLOPE_CANVAS_H
#define MEMSLOPE_CANVAS_H

#include <stdio.h>

struct axis {
    double low, high, step;
    const char *unit;
};

struct canvas {
    FILE *stream;
    struct axis x, y;
    int height; /* pixels */
};

/* With round steps. A value axis is widened to whole steps, and takes in 0. */
struct axis axis_of_values(double low, double high, const char *unit);
struct axis axis_of_counts(double low, double high);
struct axis axis_of_times(double end); /* from 0 */

double canvas_x(const struct canvas *canvas, double x); /* percent */
double canvas_y(const struct canvas *canvas, double y); /* pixels from the top */

/* Opens an <svg> that a screen reader announces with this description. */
void canvas_open(const struct canvas *canvas, const char *description);
void canvas_close(const struct canvas *canvas);

void canvas_draw_x_axis(const struct canvas *canvas, const char *label);
void canvas_draw_y_axis(const struct canvas *canvas);

struct point {
    double x, y;
};

/* A line through the points, in the axes' units, clipped to the frame. The class may fill it. */
void canvas_draw_path(const struct canvas *canvas, const char *class, const struct point *points,
                      size_t count);

/* Adds a key above the frame. `offset` starts at 0, and moves past each key. */
void canvas_draw_key(const struct canvas *canvas, int *offset, const char *class,
                     const char *label);

#endif
