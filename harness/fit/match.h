/* --match: the one way into free text. It turns the lines that match into rows of a table. */
#ifndef MEMSLOPE_FIT_MATCH_H
#define MEMSLOPE_FIT_MATCH_H

#include "fit/layout.h"
#include "support/pool.h"

#include <regex.h>

struct matcher {
    regex_t regex;
    size_t x_group;            /* from 1, or 0 if there is only the value's */
    struct texts names, units; /* of each group, from the text around it in the first match */
};

/* `x` is that of --x, or NULL. Call matcher_close() only if this succeeds. */
int matcher_open(struct matcher *matcher, const char *pattern, const char *x);
void matcher_close(struct matcher *matcher);

/* Replaces the line by its groups, with a tab between them. Returns 1, 0 if it has none, or -1. */
int matcher_take(struct matcher *matcher, struct line *line);

/* Once the preview has been read through it. */
int matcher_lay_out(const struct matcher *matcher, struct layout *layout);

#endif
