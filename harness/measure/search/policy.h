/* What the search does next, from what the launches showed. No I/O. See docs/reference/run.md. */
#ifndef MEMSLOPE_MEASURE_SEARCH_POLICY_H
#define MEMSLOPE_MEASURE_SEARCH_POLICY_H

#include "measure/search/forecast.h"

enum { SEARCH_PASS_ITERATIONS = 16384 }; /* pools hide leaks from shorter runs */

/* What the launches at one count showed. But for `seconds`, it is of the worst of them. */
struct showing {
    size_t launches;
    enum launch_outcome outcome;
    enum verdict verdict; /* of what was measured, even if the launch then failed */
    int64_t planned, iterations;
    double seconds; /* of the first */
    double loop_seconds;
    enum length_limit stop; /* at which the tracker stopped the loop, or LIMIT_NONE */
    enum count_use count_use;
    bool never_called, count_is_blameless; /* as in struct launch */
    bool loses_blocks;                     /* in stacks that grow */
    bool was_lengthened;                   /* a shorter launch came before */
    bool may_grow_later;                   /* see omens.h */
};

struct search_state {
    int64_t given_count; /* 0 if it is the search's to choose */
    int64_t skipped_ticks;
    size_t launches_wanted;
    double budget, seconds_left;
    double fixed_seconds; /* of a launch, whatever its length */
    bool interrupted;
    enum length_limit limit; /* of an earlier step */

    struct showing current;
    struct reach reach; /* of a launch that takes policy_allowed_seconds() */

    /* While `current` is a longer launch that has yet to be weighed against these; else zeroed. */
    struct showing shorter;
    bool repeats_growth; /* one of the longer ones grows, or rose as the shorter one did */
    bool has_new_growth; /* the longer one grows far faster, or in another metric */
};

enum search_action {
    SEARCH_FINISH,
    SEARCH_START,    /* with `count` iterations, in place of any launch so far */
    SEARCH_REPEAT,   /* until there are `count` launches, or one fails */
    SEARCH_LENGTHEN, /* to `count` ticks */

    /* After that, which launches stand. */
    KEEP_LONGER,
    KEEP_SHORTER,
    KEEP_SHORTER_FOR_IGNORED_COUNT, /* the program could not run twice */
    KEEP_SHORTER_GROWTH,            /* the longer one failed, perhaps of that growth */
    KEEP_SHORTER_AS_FAILED,         /* the run has failed, but their figures say more */
    KEEP_BOTH,                      /* the growth depends on the launch */
};

struct search_step {
    enum search_action action;
    int64_t count;
    enum length_limit limit; /* why the loop gets no longer, once that is known */
};

struct search_step policy_next(const struct search_state *state);

/* For the next launch. */
double policy_allowed_seconds(const struct search_state *state);

/* A launch that failed early must not take the place of one that showed something. */
bool policy_prefers_earlier(const struct showing *current, const struct showing *earlier);

#endif
