/* Bisection over versions of which some cannot be decided. It does not try them itself. */
#ifndef MEMSLOPE_VERSIONS_SCAN_HALVING_H
#define MEMSLOPE_VERSIONS_SCAN_HALVING_H

#include <stdbool.h>
#include <stddef.h>

enum side { SIDE_UNTRIED, SIDE_UNDECIDED, SIDE_GOOD, SIDE_BAD };

static inline bool side_is_decided(enum side side)
{
    return side == SIDE_GOOD || side == SIDE_BAD;
}

enum halving_move {
    HALVING_TRY_END,    /* try `next`: an end is not decided yet */
    HALVING_TRY_MIDDLE, /* try `next`, which is between `before` and `after` */
    HALVING_FOUND,      /* `before` and `after` differ, and all between them are undecided */
    HALVING_ENDS_AGREE, /* `before` and `after` are the outermost that are decided */
    HALVING_NO_ENDS,    /* fewer than two could be decided */
};

struct halving {
    enum halving_move move;
    size_t next, before, after;
};

/* What to do, given what is known. It keeps no state, so a side may change between calls. */
struct halving halving_next(const enum side *sides, size_t count);

#endif
