#ifndef MEMSLOPE_TEXT_PHASES_H
#define MEMSLOPE_TEXT_PHASES_H

#include "report/terminal.h"

#include <jansson.h>

/* A row for each phase and a column for each metric that changed: all ranks if they are few, else
 * the worst in the deciding metric. */
struct table text_phase_table(const json_t *result, const char *deciding);

void text_phases(const struct terminal *terminal, const json_t *result, const char *deciding);

#endif
