/*
 * The breakdown: `mapped`, `shared` and `fds`, split into groups by name. It is a file beside the
 * record, to which the tracker appends an entry whenever a survey finds that a group has changed.
 */
#ifndef MEMSLOPE_BREAKDOWN_FORMAT_H
#define MEMSLOPE_BREAKDOWN_FORMAT_H

#include "record/record.h"

#include <stdbool.h>

#define BREAKDOWN_SUFFIX ".names" /* after the record's path */

enum { BREAKDOWN_MAX_GROUPS = 128, GROUP_NAME_SIZE = 224 }; /* groups for each metric */

struct group_entry {
    int64_t iteration; /* 0 for the loop's start */
    int64_t level;     /* in the metric's unit */
    int64_t members;   /* mappings or descriptors */
    uint32_t metric;
    uint32_t group;             /* its index among the metric's */
    char name[GROUP_NAME_SIZE]; /* the latest entry's stands */
};

static inline bool metric_has_breakdown(size_t series)
{
    return series < BUILTIN_METRICS && metric_specs[series].by_name;
}

#endif
