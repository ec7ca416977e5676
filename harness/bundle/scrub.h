#ifndef MEMSLOPE_SCRUB_H
#define MEMSLOPE_SCRUB_H

#include "bundle/identity.h"

/* A copy of a result that is fit to publish. All else in a bundle is drawn from such copies. */
json_t *scrub_result(const struct identity *identity, const json_t *result);

#endif
