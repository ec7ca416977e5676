/* A draft bug report that can be published as it is. See docs/reference/bundles.md. */
#ifndef MEMSLOPE_BUNDLE_H
#define MEMSLOPE_BUNDLE_H

#include "bundle/contents.h"
#include "support/text.h"

#include <jansson.h>

struct bundle {
    char *folder;
    struct contents contents;
    struct string_list warnings; /* for whoever is about to file it */
};

/* `results` is from results_read(), and the folder is named after `path`. Nothing is written.
 * Call bundle_free() whether or not this succeeds. */
int bundle_make(struct bundle *bundle, const json_t *results, const char *path);
void bundle_free(struct bundle *bundle);

#endif
