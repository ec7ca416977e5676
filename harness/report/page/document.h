/* Prose and tables, written once and rendered as HTML or Markdown. All text is escaped here. */
#ifndef MEMSLOPE_DOCUMENT_H
#define MEMSLOPE_DOCUMENT_H

#include "report/terminal.h"
#include "support/error.h"
#include "support/text.h"

enum markup { MARKUP_HTML, MARKUP_MARKDOWN };

struct document {
    FILE *stream;
    enum markup markup;
    int level; /* of its headings */
};

void document_heading(const struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);

/* An empty one is left out. */
void document_paragraph(const struct document *document, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same, and frees the text. */
void document_take_paragraph(const struct document *document, enum tone tone, char *text);

/* These three empty what they are given, and write nothing if it was empty. */
void document_list(const struct document *document, struct string_list *items);
void document_code(const struct document *document, const char *language,
                   struct string_list *lines);
void document_table(const struct document *document, struct table *table);

/* What is written between these two is hidden until the reader opens it. */
void document_fold(const struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);
void document_end_fold(const struct document *document);

/* The CSS class. */
const char *tone_class(enum tone tone);

#endif
