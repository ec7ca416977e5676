/* Frames, sites and logged allocations, as the result stores them. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_RESULT_FRAMES_H
#define MEMSLOPE_MEASURE_RESULT_FRAMES_H

#include "analysis/sites/site.h"
#include "suppress/suppress.h"

#include <jansson.h>

/* Whose sites they are. */
struct site_origin {
    const struct stack_record *stacks;
    const char *metric;
    int rank;
    const struct suppression *suppression; /* or NULL */
};

/* Each appends to an array. */
void site_json_add_sites(json_t *array, const struct site_list *sites, struct site_origin origin);
void site_json_add_costs(json_t *array, const struct one_time_cost *costs, size_t count,
                         struct site_origin origin);

/* The log of all ranks, which lists each stack once. */
struct allocation_log {
    json_t *allocations, *stacks;
    json_t *stack_indexes; /* by the stack's own text */
    int64_t dropped;
};

struct allocation_log allocation_log_start(void);
void allocation_log_add(struct allocation_log *log, const struct stack_record *stacks, int rank,
                        struct tracer tracer);

/* Hands the log over as one object. */
json_t *allocation_log_finish(struct allocation_log *log, int64_t least_size);

#endif
