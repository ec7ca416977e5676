/* What the search for pointers adds to a process's verdict. See docs/reference/holders.md. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_LOOKS_H
#define MEMSLOPE_MEASURE_LAUNCH_LOOKS_H

#include "measure/launch/launch.h"
#include "record/look_reader.h"

struct look_record looks_read(const struct rank *rank);

/* After attribution_refine(). */
void looks_refine(struct attribution *attribution, struct rank *rank, struct record *record,
                  const struct measure_options *options);

/* Whether on some rank the stacks that grow also lose blocks. */
bool looks_show_loss(const struct launch *launch);

#endif
