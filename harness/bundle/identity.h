/* The names, paths and secrets that a bundle must not hold, and what stands for each. */
#ifndef MEMSLOPE_IDENTITY_H
#define MEMSLOPE_IDENTITY_H

#include "report/lookup.h"
#include "support/pool.h"

/* It lives in the pool. */
struct identity {
    struct map *texts;    /* what is to be replaced, by a hash that ignores letter case */
    struct map *prefixes; /* the same hash of each of their beginnings */
    size_t hosts;
};

static inline struct identity identity_new(void)
{
    return (struct identity){lookup_new(), .prefixes = lookup_new()};
}

void identity_add_host(struct identity *identity, const char *host);
void identity_add_program(struct identity *identity, const char *path);
void identity_add_library(struct identity *identity, const char *path);
void identity_add_launcher(struct identity *identity, struct texts words);

/* An item of an environment's `private`. */
void identity_add_private(struct identity *identity, const char *name, const char *text);

/* The homes, and so the users, that any text mentions. */
void identity_add_homes(struct identity *identity, const char *text);

/* Who and where this process is, and the secrets among its variables. */
void identity_add_own(struct identity *identity);

enum text_context {
    IN_CODE, /* where `a.name.b` is no host's name */
    IN_TEXT,
    IN_NAMES, /* the text is itself a name, or a list of them */
};

/* A copy without them, in the pool. */
char *identity_remove(const struct identity *identity, const char *text, enum text_context context);

#endif
