/* Drives Python's cyclic collector, and weighs what it frees. All of this needs the GIL. */
#ifndef MEMSLOPE_GARBAGE_COLLECTOR_H
#define MEMSLOPE_GARBAGE_COLLECTOR_H

#include "tracker/tracker.h"

#include <stddef.h>

/* The listener is told of every collection, whoever started it, and of Python's exit. */
struct collector_listener {
    void (*collected)(int64_t bytes);
    void (*exits)(void);
};

/* False if nothing can be collected just now. The first call that succeeds freezes all objects. */
bool collector_is_ready(const struct collector_listener *listener);

/* False if the program has turned automatic collection off. */
bool collector_is_enabled(void);

/* Takes time for each object that was made since the freeze, and none for the others. */
void collector_collect_recent(void);

/* Likewise, and names the commonest classes of the garbage, if any is not built in. */
void collector_collect_and_name(char *classes, size_t size);

/* Takes time for every object, and freezes those that are left. */
void collector_collect_all(void);

/* Visits each frozen object, which takes about a tenth of the time of collecting them. */
void collector_walk_frozen(void);

/* The cache of type attributes keeps up to 4,096 names alive, and can take hours to fill. */
void collector_clear_caches(void);

#endif
