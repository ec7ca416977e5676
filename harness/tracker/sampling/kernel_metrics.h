/* The metrics that only the kernel knows. A reading, or survey, takes up to milliseconds. */
#ifndef MEMSLOPE_KERNEL_METRICS_H
#define MEMSLOPE_KERNEL_METRICS_H

#include "record/record.h"

#include <errno.h>
#include <stdbool.h>

/* A count of descriptors or bytes can be negative only through rounding, never this far. */
#define LEVEL_UNKNOWN INT64_MIN

/* The allocator's memory. */
struct footprint {
    int64_t taken;         /* from the kernel, and accessible */
    int64_t extra_arenas;  /* the part in the arenas of threads, but for the largest */
    uintptr_t break_start; /* where the area of sbrk() begins, or 0 */
};

struct kernel_metrics {
    int64_t levels[BUILTIN_METRICS]; /* from METRIC_MAPPED on; LEVEL_UNKNOWN if unreadable */
    int64_t mappings;
    int64_t address_space;
    struct footprint footprint; /* known if `mapped` is */
    int error;                  /* why some levels are unknown, or 0 */
};

static inline bool kernel_metrics_lacked_descriptors(const struct kernel_metrics *kernel)
{
    return kernel->error == EMFILE || kernel->error == ENFILE;
}

/* One thread at a time. */
struct kernel_metrics kernel_metrics_read(void);

/*
 * The tick of the survey after the one at `iteration`: each tick at first, then about 32 for each
 * doubling, and 64 in the last half of a loop of the planned length, whose last tick is one. So a
 * loop that ends early is covered too. They are jittered, lest they beat against a period of the
 * program's, but are the same in every launch.
 */
int64_t kernel_metrics_next_tick(int64_t iteration, int64_t planned);

#endif
