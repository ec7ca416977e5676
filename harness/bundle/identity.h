/* The names, paths and secrets that a bundle must not hold, and what stands for each. */
#ifndef MEMSLOPE_IDENTITY_H
#define MEMSLOPE_IDENTITY_H

#include "support/map.h"

#include <jansson.h>
#include <stdbool.h>

struct identity {
    struct map texts;    /* what is to be replaced, by a hash that ignores letter case */
    struct map prefixes; /* the same hash of each of their beginnings */
    size_t hosts;
};

/* Of this process, and of those that measured these results. */
struct identity identity_of(const json_t *results);
void identity_free(struct identity *identity);

/* The text without them, for the caller to free. In code, `a.name.b` is no host's name. */
char *identity_remove(const struct identity *identity, const char *text, bool is_code);

/* The same, for a text that is itself a name or a list of them. */
char *identity_remove_names(const struct identity *identity, const char *text);

#endif
