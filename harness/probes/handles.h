/*
 * The handles of one kind that callers hold, and who created each. It feeds one metric.
 *
 * A library may give out one value many times, for a counted object or a completed request. Each
 * is a holding of its own. A value that was never added is ignored when it is removed.
 */
#ifndef MEMSLOPE_HANDLES_H
#define MEMSLOPE_HANDLES_H

#include "probes/wrapper.h"
#include "tracker/tracker.h"

struct handles {
    struct probe *probe;
    struct probe_metric *metric;
    bool sized;          /* a holding counts as its size in bytes, not as 1 */
    bool is_serial;      /* one thread at a time uses it, so it need not be locked */
    bool favours_opener; /* of two holdings from one place, the value's first is released first */

    struct lock lock;
    struct holding **buckets, *spare;
    size_t mask, count;
};

void handles_start(struct handles *handles, struct probe *probe, const char *metric,
                   enum unit unit);

void handles_set_serial(struct handles *handles, bool is_serial);

/* `place` tells equal values apart: the caller's variable, its depth in the stack, or NULL. */
void handles_add(struct handles *handles, word handle, const void *place, int64_t amount,
                 const struct redirect *creator);
void handles_remove(struct handles *handles, word handle, const void *place);

bool handles_contain(struct handles *handles, word handle);

/*
 * Removes those that are not alive, and tells whether there were any. The test runs with nothing
 * locked, so it may call a library.
 */
bool handles_sweep(struct handles *handles, bool (*is_alive)(word handle));

void handles_after_fork(struct handles *handles);

#endif
