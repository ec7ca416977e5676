#ifndef MEMSLOPE_TEXT_BREAKDOWN_H
#define MEMSLOPE_TEXT_BREAKDOWN_H

#include "report/terminal.h"

#include <jansson.h>

/* For each of `mapped`, `shared` and `fds` that grows or may grow, the names that have risen. */
void text_breakdown(const struct terminal *terminal, const json_t *result);

#endif
