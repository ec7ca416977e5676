/* Library versions, such as 1.10.8, 1.14.4-3, 4.1.0rc2 or 1.10.0-patch1. */
#ifndef MEMSLOPE_VERSION_H
#define MEMSLOPE_VERSION_H

#include "support/pool.h"

/* Like strcmp(): numbers by value, 4.1 the same as 4.1.0, and a pre-release before its release. */
int version_compare(const char *a, const char *b);

/* Oldest first. */
void version_sort(struct texts *versions);

#endif
