/* A draft bug report that can be published as it is. See docs/reference/bundles.md. */
#ifndef MEMSLOPE_BUNDLE_H
#define MEMSLOPE_BUNDLE_H

#include "bundle/contents.h"
#include "model/result_files.h"

/* It lives in the pool. */
struct bundle {
    const char *folder;
    struct contents contents;
    struct texts warnings; /* for whoever is about to file it */
};

/* Of files that were read. The folder is named after `path`. Nothing is written. */
int bundle_make(struct bundle *bundle, struct result_files files, const char *path);

#endif
