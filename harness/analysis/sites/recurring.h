/* A leak comes from the same stacks again and again. Start-up comes from ever new ones. */
#ifndef MEMSLOPE_ANALYSIS_SITES_RECURRING_H
#define MEMSLOPE_ANALYSIS_SITES_RECURRING_H

#include "analysis/sites/stack_set.h"

/* Takes out the stacks that gain between those ticks, and do all of that in one short spell. */
void recurring_keep(struct stack_set *set, int64_t from, int64_t to);

#endif
