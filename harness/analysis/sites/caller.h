/* Who is to answer for one stack's memory. See docs/reference/sites.md. */
#ifndef MEMSLOPE_ANALYSIS_SITES_CALLER_H
#define MEMSLOPE_ANALYSIS_SITES_CALLER_H

#include "symbols/trace.h"

enum { LONGEST_CHAIN = 8 };

/* One of the libraries between the caller and the allocation. */
struct chain_link {
    const char *library;
    const struct frame *entry; /* where it was entered */
};

/* For a trace with no frames, every member is NULL or 0. */
struct blame {
    const char *library;        /* the last of the chain, else the program */
    const struct frame *entry;  /* what the caller called; NULL if unknown */
    const struct frame *caller; /* the caller's innermost frame; NULL in a library's own thread */
    size_t first;               /* the index of the innermost frame that is no mere allocator */

    struct chain_link chain[LONGEST_CHAIN]; /* outermost first; none if the caller allocated */
    size_t chain_length;
    bool is_in_binding; /* the library is a Python package or extension */
};

struct blame blame_trace(const struct trace *trace);

/* Whether a frame is the runtime's, or C++ library code that was compiled into its user. */
bool frame_is_plumbing(const struct frame *frame);

#endif
