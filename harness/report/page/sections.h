/* The parts of a page, in either markup. HTML has charts too. Each may have nothing to write. */
#ifndef MEMSLOPE_SECTIONS_H
#define MEMSLOPE_SECTIONS_H

#include "report/page/document.h"

#include <jansson.h>

/* Everything under the verdict. */
void sections_write(const struct document *document, const json_t *result);

/* The steepest sites of the worst ranks, each with its stack. */
void section_site_list(const struct document *document, const json_t *result, size_t most);

void section_versions(const struct document *document, const json_t *scan);

#endif
