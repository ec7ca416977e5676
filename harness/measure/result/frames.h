/* Traced stacks as a result has them. See docs/reference/sites.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_FRAMES_H
#define MEMSLOPE_MEASURE_RESULT_FRAMES_H

#include "analysis/sites/site.h"
#include "model/result.h"
#include "suppress/suppress.h"

/* Whose sites they are. */
struct site_origin {
    const struct stack_record *stacks;
    const struct result_axis *axis;
    const char *metric;
    int rank;
    const struct suppression *suppression; /* or NULL */
};

struct result_frame frames_frame_of(const struct frame *frame);

void frames_add_sites(struct result_sites *into, const struct site_list *sites,
                      struct site_origin origin);

/* The log of all ranks lists each stack once. `listed` finds them; the caller frees it, not them.
 */
struct map;
void frames_log_allocations(struct result_allocation_log *log, struct map *listed,
                            const struct stack_record *stacks, int rank, struct tracer tracer);

#endif
