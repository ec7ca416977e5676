/* The files of a bundle, each under a name of its own. They live in the pool. */
#ifndef MEMSLOPE_BUNDLE_CONTENTS_H
#define MEMSLOPE_BUNDLE_CONTENTS_H

#include "bundle/tarball.h"
#include "report/lookup.h"
#include "support/pool.h"

struct contents {
    LIST_OF(struct packed_file);
    struct map *names;
};

static inline struct contents contents_new(void)
{
    return (struct contents){.names = lookup_new()};
}

/* A name that is in use gains a '_' in front. The pointer lasts until the next. */
struct packed_file *contents_add(struct contents *contents, const char *name, const char *text,
                                 const char *purpose);

/* A name that any tar, shell and file system takes as one plain file's. */
const char *contents_plain_name(const char *name);

#endif
