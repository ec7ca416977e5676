/* What a baseline's values must say of each other, once each has the right type. */
#ifndef MEMSLOPE_BASELINE_CONSISTENCY_H
#define MEMSLOPE_BASELINE_CONSISTENCY_H

#include <jansson.h>

/* For entries that the schema has accepted. An error names the entry and the key. */
int consistency_check(const json_t *entries);

#endif
