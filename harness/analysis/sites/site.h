/* Stacks in, sites out: the few places that a metric's growth comes from. See
 * docs/reference/sites.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_SITE_H
#define MEMSLOPE_ANALYSIS_SITES_SITE_H

#include "analysis/sites/caller.h"
#include "analysis/sites/stack_set.h"

enum { MOST_SITES = 500, MOST_TELLING_FRAMES = 4 };

struct site_stack {
    const struct stack *stack;
    struct trace trace;
    double slope; /* its share of the site's */
};

struct site {
    double slope;
    struct site_stack *stacks; /* at least one, steepest first */
    size_t stack_count;
    struct blame blame;         /* of the first stack */
    const struct frame *branch; /* what sets it apart from others under the same call, or NULL */

    /* Innermost first: the first stack's frames that most of the growth passes through. */
    const struct frame *telling[MOST_TELLING_FRAMES];
    size_t telling_count;

    int64_t retained; /* at the last checkpoint, counted from the loop's start */
    int64_t at_exit;  /* how much of that was never released, if the process exited */
};

struct site_list {
    struct site *items; /* steepest first */
    size_t count;
    double remainder; /* of the total's slope; negative where other stacks shrink */
};

/* Names a stack's frames. Only the stacks that matter are asked for. */
struct tracer {
    struct trace (*trace)(void *context, const struct stack *stack);
    void *context;
};

/* The sites of a set whose sum was judged to grow at `slope`. */
struct site_list sites_find(const struct stack_set *set, double slope,
                            const struct verdict_options *options, struct tracer tracer);

/* Of stacks that are named already, and have any weight in place of a slope. It copies the traces.
 */
struct site_list sites_of_weighed(const struct site_stack *stacks, size_t count,
                                  const struct stack_record *record);

void sites_free(struct site_list *sites);

/* What one library holds that does not grow. */
struct one_time_cost {
    const char *library;
    int64_t before;   /* when the loop started */
    int64_t retained; /* added in the loop */

    const char *entry; /* its function that added the most in the loop, or NULL */
    int64_t entry_retained;
};

/* Of the stacks that are in none of these sites, largest first. The caller frees *costs. */
size_t one_time_costs_find(const struct stack_set *set, const struct site_list *sites,
                           struct tracer tracer, struct one_time_cost **costs);

#endif
