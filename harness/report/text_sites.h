/* The parts of the text report that come from stacks. Each prints nothing if the result has none.
 */
#ifndef MEMSLOPE_TEXT_SITES_H
#define MEMSLOPE_TEXT_SITES_H

#include "report/terminal.h"

#include <jansson.h>

/* Where each metric grows, then the growth that is suppressed. */
void text_sites(const struct terminal *terminal, const json_t *result);

void text_one_time_costs(const struct terminal *terminal, const json_t *result);

/* A line for each allocation that --log-allocs kept, never wrapped. */
void text_allocations(const struct terminal *terminal, const json_t *result);

#endif
