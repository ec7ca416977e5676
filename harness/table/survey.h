/* Evidence about a column, gathered cell by cell. */
#ifndef MEMSLOPE_TABLE_SURVEY_H
#define MEMSLOPE_TABLE_SURVEY_H

#include "table/columns.h"

/* A cell is read in two ways: with a decimal point or comma, or with the month or day first. */
enum { WAYS = 2 };

struct way {
    int64_t only; /* cells that can be read in no other */
    int64_t cells, rises, falls;
    double first, last, largest;
    int decimals;
    struct counter counter;
};

/* Starts zeroed. */
struct column_survey {
    int64_t numbers, moments, words;
    bool dates, times_of_day, sizes;
    struct way as_number[WAYS], as_moment[WAYS];

    /* The first cell that means different things in the two ways, as 1,234 and 01/02/2026 do. */
    int64_t ambiguous_line;
    char ambiguous[48];
    bool padded, hundreds; /* one such ends in a zero; a number from 100 has no mark at all */
};

void survey_cell(struct column_survey *survey, const char *text, int64_t line);

bool survey_holds_values(const struct column_survey *survey);
bool survey_holds_numbers(const struct column_survey *survey);

/* The decimal mark that the column's own cells prove, or 0. */
char survey_decimal_mark(const struct column_survey *survey);

/*
 * Settles how the column is written. `known_mark` is the user's or another column's, or 0. Fails if
 * a cell stays ambiguous.
 */
int survey_conclude(const struct column_survey *survey, char known_mark, char delimiter,
                    struct column *column);

/* The likelier way, which is enough to tell what kind of column it is. */
const struct way *survey_likely_way(const struct column_survey *survey);

#endif
