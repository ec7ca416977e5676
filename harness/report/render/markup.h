/* A document as HTML or Markdown. All of its text is escaped here. */
#ifndef MEMSLOPE_MARKUP_H
#define MEMSLOPE_MARKUP_H

#include "report/document.h"

#include <stdio.h>

void html_render(FILE *stream, const struct document *document);
void markdown_render(FILE *stream, const struct document *document);

/* The CSS class. */
const char *tone_class(enum tone tone);

#endif
