/* Notices several series in one column, as nvidia-smi writes a row for each GPU in turn. */
#ifndef MEMSLOPE_TABLE_TURNS_H
#define MEMSLOPE_TABLE_TURNS_H

#include <stdint.h>

enum { MOST_TURNS = 8 };

/* Starts zeroed. */
struct turns {
    int64_t rows;
    double recent[MOST_TURNS];

    /* By the number of series supposed, less one, and then by the series. */
    struct turn_changes {
        int64_t rises, falls;
    } changes[MOST_TURNS][MOST_TURNS];
};

void turns_add(struct turns *turns, double value);

/* How many series take turns, if one of them rises while another is level. Otherwise 1. */
int turns_series_count(const struct turns *turns);

#endif
