/* What became of each stack's blocks between two looks. See docs/internals/holders.md. */
#ifndef MEMSLOPE_ANALYSIS_HOLDERS_FATES_H
#define MEMSLOPE_ANALYSIS_HOLDERS_FATES_H

#include "analysis/sites/site.h"
#include "model/libraries.h"
#include "record/look_reader.h"

/* The stacks of a set that lose blocks in each part of the loop, if any do. The caller frees. */
struct stack_set fates_losing(const struct stack_set *set, const struct look_record *looks);

struct cache_finding {
    struct look_cache state; /* at the later look */
    int64_t gain; /* of the heap in it, since the loop started; 0 if it explains nothing */

    /* Those of its kind that are past their limits, or have none, and the heap in them. */
    struct look_cache beyond;
    int64_t beyond_bytes;
};

struct cache_findings {
    struct cache_finding caches[CACHES];
    struct stack_set inside, rest; /* the caller frees both */
    double doubt;     /* bytes per iteration that `inside` may gain outside the caches */
    bool is_in_doubt; /* that is more than chance, and too little to call growth */
};

/* Parts a set into the stacks whose growth is all within known caches, and the rest. */
struct cache_findings fates_in_caches(const struct stack_set *set, const struct look_record *looks,
                                      struct tracer tracer);

#endif
