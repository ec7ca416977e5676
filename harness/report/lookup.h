/* Items by name, for where a result may have thousands. It lives in the pool. */
#ifndef MEMSLOPE_LOOKUP_H
#define MEMSLOPE_LOOKUP_H

#include "support/map.h"

#include <stdbool.h>

struct map *lookup_new(void);

/* Of a list whose items start with their names. */
#define LOOKUP_OF(list) lookup_of((list).items, (list).count, sizeof *(list).items)
struct map *lookup_of(const void *items, size_t count, size_t size);

/* The first item of a name stays. False if this is not the first. */
bool lookup_add(struct map *lookup, const char *name, const void *item);
void lookup_replace(struct map *lookup, const char *name, const void *item);

void *lookup_get(const struct map *lookup, const char *name); /* NULL if there is none */

#endif
