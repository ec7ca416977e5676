/* What each column holds and how it is written, judged from the beginning of the file. */
#ifndef MEMSLOPE_FIT_COLUMNS_H
#define MEMSLOPE_FIT_COLUMNS_H

#include "fit/column_names.h"
#include "fit/layout.h"
#include "fit/table.h"

enum role {
    ROLE_NONE,
    ROLE_X,
    ROLE_SERIES,
    ROLE_PROCESS,    /* watched, since the rows of several processes are no series */
    ROLE_PAGE_CACHE, /* added to the free memory, since it is given up on demand */
};

struct column {
    char *name;
    enum meaning meaning;
    enum role role;

    bool times;      /* dates, times of day or durations, rather than plain numbers */
    bool whole_days; /* dates with no time of day */
    bool day_first;  /* of its dates */
    char mark;       /* the decimal mark of its numbers */
    int decimals;    /* the most that a value needs */
    double largest;  /* in magnitude */
    bool descending;
    double bare_unit; /* bytes in a value with no suffix, where others have one; else 0 */
};

/*
 * Fills in one column for each of the layout's, and notes those left out. The caller frees the
 * names, even after an error.
 */
int columns_choose(const struct preview *preview, const struct layout *layout,
                   const struct table_options *options, struct column *columns,
                   struct string_list *notes);

#endif
