/* A line cut into its fields. */
#ifndef MEMSLOPE_FIT_FIELDS_H
#define MEMSLOPE_FIT_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_RULED_COLUMNS = 128 };

struct splitter {
    char delimiter; /* ' ' for any run of blanks, '\0' where a line is one field */
    bool keyed;     /* a field may be written key=value */

    /* Where a row of dashes marks the columns, as sacct's does: the offset of each one's end. */
    size_t ends[MOST_RULED_COLUMNS], ruled_columns;
};

/* Zeroed is empty. Each split reuses the memory. */
struct fields {
    char **items;      /* trimmed and unquoted */
    const char **keys; /* what stood before each one's '=', or "" */
    size_t count;
    char *storage;
    size_t capacity;
};

void fields_split(struct fields *fields, const char *line, const struct splitter *splitter);
void fields_free(struct fields *fields);

/* A field past the last is empty. */
const char *fields_get(const struct fields *fields, size_t index);

/* The count, less empty fields at the end. */
size_t fields_used(const struct fields *fields);

/* Whether the line is empty, or only has delimiters or dashes. */
bool line_is_blank(const char *line);

/* What follows the comment mark, or NULL if the line is no comment. */
const char *line_comment(const char *line);

/* Sets the columns if the line is two or more runs of dashes. */
bool splitter_from_rule(struct splitter *splitter, const char *line);

#endif
