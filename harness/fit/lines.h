/* The lines of a text file of any length, however it was saved. */
#ifndef MEMSLOPE_FIT_LINES_H
#define MEMSLOPE_FIT_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct line {
    char *text;
    int64_t number;
    bool unfinished; /* the file ends in the middle of it */
};

struct line_reader;
struct matcher;

/* The file stays the caller's. With a matcher, the lines are those that it takes. */
struct line_reader *line_reader_open(FILE *file, struct matcher *matcher);
void line_reader_close(struct line_reader *reader);

/*
 * Returns 1, 0 at the end, or -1. The text is UTF-8 or whatever single-byte encoding the file has,
 * with typographic spaces and signs made plain, and lasts until the next call. A quoted field may
 * span lines. The summaries that `top -b` prints are left out.
 */
int line_reader_next(struct line_reader *reader, struct line *line);

#endif
