/* What the cells of a column show about it, gathered one by one. */
#ifndef MEMSLOPE_FIT_COLUMN_STATS_H
#define MEMSLOPE_FIT_COLUMN_STATS_H

#include "fit/columns.h"

/* A cell is read in two ways: with a decimal point or comma, or with the month or day first. */
enum { WAYS = 2 };

struct cell_stats {
    int64_t only; /* cells that can be read in no other */
    int64_t cells, rises, falls;
    double first, last, largest;
    int decimals;
    struct row_counter counter;
};

/* Starts zeroed. */
struct column_stats {
    int64_t numbers, times, words;
    int64_t packed_dates; /* numbers such as 20260131 */
    bool dates, times_of_day, sizes;
    struct cell_stats as_number[WAYS], as_time[WAYS];

    /* The first cell that means different things in the two ways, as 1,234 and 01/02/2026 do. */
    int64_t ambiguous_line;
    char ambiguous[48];
    bool padded, hundreds; /* one such ends in a zero; a number from 100 has no mark at all */
};

void stats_add_cell(struct column_stats *stats, const char *text, int64_t line);

bool stats_show_values(const struct column_stats *stats);
bool stats_show_numbers(const struct column_stats *stats);

/* The decimal mark that the column's own cells prove, or 0. */
char stats_decimal_mark(const struct column_stats *stats);

/*
 * Settles how the column is written. `known_mark` is the user's or another column's, or 0. Fails if
 * a cell stays ambiguous.
 */
int stats_conclude(const struct column_stats *stats, char known_mark, char delimiter,
                   struct column *column);

/* The likelier way, which is enough to tell what kind of column it is. */
const struct cell_stats *stats_likely_way(const struct column_stats *stats);

#endif
