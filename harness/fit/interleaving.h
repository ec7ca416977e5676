/* Notices several series in one column, as nvidia-smi writes a row for each GPU in turn. */
#ifndef MEMSLOPE_FIT_INTERLEAVING_H
#define MEMSLOPE_FIT_INTERLEAVING_H

#include <stdint.h>

enum { MOST_INTERLEAVED = 8 };

/* Starts zeroed. */
struct interleaving {
    int64_t rows;
    double recent[MOST_INTERLEAVED];

    /* By the number of series supposed, less one, and then by the series. */
    struct turn_changes {
        int64_t rises, falls;
    } changes[MOST_INTERLEAVED][MOST_INTERLEAVED];
};

void interleaving_add(struct interleaving *seen, double value);

/* How many series take turns, if one of them rises while another is level. Otherwise 1. */
int interleaving_series_count(const struct interleaving *seen);

#endif
