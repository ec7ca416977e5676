#ifndef MEMSLOPE_TEXT_VERSIONS_H
#define MEMSLOPE_TEXT_VERSIONS_H

#include "report/terminal.h"

#include <jansson.h>

/* For the result of `scan` or `bisect`: each boundary with its warnings, and the notes. */
void text_versions_headline(const struct terminal *terminal, const json_t *scan);

/* The table, why versions were skipped, and where the growth is. */
void text_versions_body(const struct terminal *terminal, const json_t *scan);

/* The table and those reasons alone. */
void text_versions_table(const struct terminal *terminal, const json_t *scan);

#endif
