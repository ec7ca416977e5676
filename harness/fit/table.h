/* Series that were logged elsewhere, read into sketches in bounded memory. See
 * docs/reference/fit.md. */
#ifndef MEMSLOPE_FIT_TABLE_H
#define MEMSLOPE_FIT_TABLE_H

#include "fit/climbs.h"
#include "record/sketch.h"
#include "support/pool.h"

#include <stdio.h>

struct table_options {
    struct texts columns; /* names, or positions from 1; none for every column of numbers */
    const char *x;        /* likewise; "none" counts rows, and NULL looks for one */
    char decimal_mark;    /* '.' or ',', or 0 to work it out */
    const char *match;    /* a pattern whose groups are the columns, or NULL */
};

/* A sketch counts whole iterations from 1. Iteration i stands for x = origin + i * step. */
struct table_axis {
    char *name;       /* of the column, or NULL where rows are counted */
    const char *unit; /* "iteration", "row", "second", ... */
    bool iterations;  /* rather than time */
    double origin, step;
};

struct table_series {
    char *name;
    const char *unit;  /* "B", "kB", ..., or NULL if nothing says that it is a size */
    double scale;      /* the sketch holds each value times this, so that it is whole */
    double resolution; /* what the last digit of a value is worth */
    int64_t rows;      /* that have a value */
    bool negated;      /* it is free memory, so its fall is the growth */
    struct climbs climbs;
    struct sketch sketch;
};

struct series_table {
    struct table_axis axis;
    struct table_series *series;
    size_t count;
    struct string_list notes; /* what was left out, and why */
};

/* An error names the line, but not the file. The table is to be freed either way. */
int series_table_read(FILE *file, const struct table_options *options, struct series_table *table);
void series_table_free(struct series_table *table);

#endif
