/* Where text goes, what it may use there, and how a document is drawn on it. */
#ifndef MEMSLOPE_TERMINAL_H
#define MEMSLOPE_TERMINAL_H

#include "report/document.h"

#include <stdio.h>

struct terminal {
    FILE *stream;
    bool colour;  /* only on a terminal, and not with NO_COLOR */
    bool unicode; /* the user's locale is UTF-8 */
    size_t width; /* limited only on a terminal, so that logs can be searched */
};

struct terminal terminal_open(FILE *stream);

void terminal_print(const struct terminal *terminal, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3, 4);

void terminal_table(const struct terminal *terminal, const struct table *table);
void terminal_render(const struct terminal *terminal, const struct document *document);

#endif
