/* What holds the memory, as a result has it. See docs/reference/holders.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_HOLDERS_H
#define MEMSLOPE_MEASURE_RESULT_HOLDERS_H

#include "measure/measurement.h"

/* To the sites that have just been added for these, which are of the stacks last read. */
void holders_add_to_sites(struct result_sites *added, const struct site_list *sites,
                          struct attribution *attribution, const struct rank *rank);

void result_add_looks(struct result *result, const struct measurement *measurement);

#endif
