/* Where a text report goes, and what it may use there. */
#ifndef MEMSLOPE_TERMINAL_H
#define MEMSLOPE_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum tone { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_UNSURE, TONE_STRONG, TONE_FAINT };

struct table;

struct terminal {
    FILE *stream;
    bool colour;  /* only on a terminal, and not with NO_COLOR */
    bool unicode; /* the user's locale is UTF-8 */
    size_t width;
    /* If set, it takes each table in place of the stream, and empties it. */
    void (*take_table)(const struct terminal *terminal, struct table *table);
    void *context;
};

struct terminal terminal_open(FILE *stream);

void terminal_print(const struct terminal *terminal, enum tone tone, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* An indented line, wrapped only on a terminal, so that logs can be searched. */
void terminal_paragraph(const struct terminal *terminal, const char *text);
void terminal_paragraph_take(const struct terminal *terminal, char *text); /* and frees it */

/* For a verdict or a baseline's outcome. */
enum tone tone_of(const char *word);

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct table_cell {
    char *text;
    enum alignment alignment;
    enum tone tone;
    bool ends_row;
};

/* Columns that line up. The first row is the heading. Zeroed is empty. */
struct table {
    struct table_cell *cells;
    size_t cell_count;
};

void table_add(struct table *table, enum alignment alignment, enum tone tone, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
void table_end_row(struct table *table);

/* Prints it and empties it. */
void table_flush(struct table *table, const struct terminal *terminal);

#endif
