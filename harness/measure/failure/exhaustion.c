#include "measure/failure/exhaustion.h"

#include "support/memory.h"

#include <sys/statvfs.h>

const char *shortage_name(enum shortage shortage)
{
    static const char *const names[SHORTAGE_KINDS] = {
        [SHORTAGE_DESCRIPTORS] = "descriptors (ulimit -n)",
        [SHORTAGE_THREADS] = "threads",
        [SHORTAGE_MAPPINGS] = "mappings (vm.max_map_count)",
        [SHORTAGE_ADDRESS_SPACE] = "memory (ulimit -v or -d)",
    };
    return names[shortage];
}

static bool is_full(const char *folder)
{
    enum { LEAST_ROOM = 256 << 10 };
    struct statvfs disk;

    return statvfs(folder, &disk) == 0 && !(disk.f_flag & ST_RDONLY) && disk.f_blocks > 0 &&
           ((double)disk.f_bavail * (double)disk.f_frsize < LEAST_ROOM ||
            (disk.f_files > 0 && disk.f_favail == 0));
}

/* How far a growing metric has risen by the last tick, which its last reading may be short of. */
static double rise_at_end(const struct launch *launch, enum builtin_metric metric, double *start)
{
    const struct worst_metric *worst = launch_metric(launch, builtin_metric_name(metric));

    if (!worst || worst->metric->judgement.verdict != VERDICT_GROWING)
        return 0;
    const struct sketch *series = &worst->series;
    const int64_t unread = launch->ranks[worst->rank_index].iterations - series->last.iteration;
    *start = (double)series->first.value;
    return (double)series->last.value - *start +
           worst->metric->judgement.slope * (double)(unread + 1);
}

char *exhaustion_guess(const struct launch *launch)
{
    const double nearly = 0.8;
    const struct record_pressure *limits = &launch->pressure;
    double start = 0, descriptors = rise_at_end(launch, METRIC_FDS, &start);

    if (descriptors > 0 && start + descriptors > nearly * (double)limits->descriptor_limit)
        return xstrdup("it had all but run out of descriptors (ulimit -n)");

    double bytes = 0;
    for (enum builtin_metric metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        bytes += rise_at_end(launch, metric, &start);
    if (bytes > 0 && bytes > nearly * (double)limits->address_space_left)
        return xstrdup("it had all but run out of memory (ulimit -v)");
    for (size_t i = 0; i < launch->rank_count; i++)
        if (launch->ranks[i].shortage != SHORTAGE_NONE)
            return xasprintf("it had run out of %s", shortage_name(launch->ranks[i].shortage));
    if (is_full("."))
        return xstrdup("the disk that holds the current folder is full");
    return is_full(launch->folder) ? xasprintf("the disk that holds %s is full", launch->folder)
                                   : NULL;
}
