/* One call into a library can grow for several reasons. See docs/reference/sites.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_SPLIT_H
#define MEMSLOPE_ANALYSIS_SITES_SPLIT_H

#include "analysis/sites/site.h"

/*
 * Adds a site to the list, or its parts if it has clearly separate causes. It needs only its slope
 * and its stacks, which the list takes over. The parts' slopes add up to the site's.
 */
void split_add_site(struct site_list *sites, struct site site, const struct stack_record *record);

#endif
