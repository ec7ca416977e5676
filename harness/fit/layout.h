/* How a file is laid out, judged from its beginning. */
#ifndef MEMSLOPE_FIT_LAYOUT_H
#define MEMSLOPE_FIT_LAYOUT_H

#include "fit/fields.h"
#include "fit/preview.h"
#include "support/text.h"

struct layout {
    struct splitter splitter;
    size_t columns;
    struct string_list names; /* one for each column, perhaps empty; none with no header or keys */
    size_t first_row;         /* in the preview */
    bool ends_in_command;     /* whose arguments are no columns */
};

int layout_find(const struct preview *preview, struct layout *layout);

/* Splits a line, unless it is blank, a comment, or the header again. */
bool layout_split_row(const struct layout *layout, const char *line, struct fields *fields);

/* Whether the file ends in this line, before its last field. */
bool layout_lacks_fields(const struct layout *layout, const struct line *line,
                         const struct fields *fields);

/* Follows a column, to see if it counts rows: 0 1 2, 1 2 3, 0 10 20 or 10 20 30. Starts zeroed. */
struct row_counter {
    double first, step;
    size_t seen;
    bool broken;
};

void row_counter_add(struct row_counter *counter, double value);
bool row_counter_holds(const struct row_counter *counter);

#endif
