/* The files of a bundle, each under a name of its own. */
#ifndef MEMSLOPE_BUNDLE_CONTENTS_H
#define MEMSLOPE_BUNDLE_CONTENTS_H

#include "bundle/tarball.h"
#include "support/map.h"

/* Zeroed is empty. */
struct contents {
    struct packed_file *files;
    size_t count;
    struct map names;
};

/* Takes the text. A name that is in use gains a '_' in front. The pointer lasts until the next. */
struct packed_file *contents_add(struct contents *contents, const char *wanted, char *text,
                                 const char *purpose);

bool contents_has(const struct contents *contents, const char *name);
void contents_free(struct contents *contents);

/* A name that any tar, shell and file system takes as one plain file's. The caller frees it. */
char *contents_plain_name(const char *name);

#endif
