/* A part of the text report, carried into a document, so that it is worded only once. */
#ifndef MEMSLOPE_TRANSCRIPT_H
#define MEMSLOPE_TRANSCRIPT_H

#include "report/page/document.h"

#include <jansson.h>

typedef void text_part(const struct terminal *terminal, const json_t *result);

/* Its tables stay tables, its lines become paragraphs, and those indented further become lists.
 * The heading, if not NULL, comes first unless the part has nothing to say. */
void transcribe(const struct document *document, const char *heading, text_part *part,
                const json_t *result);

/* Its lines, without indentation or empty ones. */
struct string_list transcript_lines(text_part *part, const json_t *result);

#endif
