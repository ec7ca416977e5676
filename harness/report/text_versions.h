#ifndef MEMSLOPE_TEXT_VERSIONS_H
#define MEMSLOPE_TEXT_VERSIONS_H

#include "report/terminal.h"

#include <jansson.h>

/* The result of `scan` or `bisect`: the answer, the table, and where the growth is. */
void text_versions(const struct terminal *terminal, const json_t *scan);

#endif
