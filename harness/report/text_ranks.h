#ifndef MEMSLOPE_TEXT_RANKS_H
#define MEMSLOPE_TEXT_RANKS_H

#include "report/terminal.h"

#include <jansson.h>

/* With several ranks, of which any does not pass: the groups, and the nodes that grow fastest. */
void text_ranks(const struct terminal *terminal, const json_t *result);

#endif
