#include "measure/job/limits.h"

#include "support/files.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double MEBIBYTE = 1 << 20;

double limits_number_in_file(const char *path, const char *label)
{
    char *text = file_read(path, 1 << 16, NULL), *end;
    const char *found = text ? strstr(text, label) : NULL;
    double number = INFINITY;

    if (found) {
        number = strtod(found + strlen(label), &end);
        if (end == found + strlen(label))
            number = INFINITY; /* "max" */
    }
    free(text);
    return number;
}

/* A batch system sets it on some group above the job's, and a container has its own at the top. */
static double group_memory_limit(const char *mount, const char *line_start, const char *file)
{
    char *groups = file_read("/proc/self/cgroup", 1 << 16, NULL);
    const char *line = groups ? strstr(groups, line_start) : NULL;
    const char *own = line ? line + strlen(line_start) - 1 : "";
    double limit = INFINITY;

    for (int length = (int)strcspn(own, "\n"), end = 0; end <= length; end++) {
        if (end < length && own[end] != '/')
            continue;
        char *path = xasprintf("%s%.*s/%s", mount, end, own, file);
        limit = fmin(limit, limits_number_in_file(path, ""));
        free(path);
    }
    free(groups);
    return limit;
}

double limits_of_control_group(void)
{
    return fmin(group_memory_limit("/sys/fs/cgroup", "0::/", "memory.max"),
                group_memory_limit("/sys/fs/cgroup/memory", ":memory:/", "memory.limit_in_bytes"));
}

/* Batch systems write 0 for "no limit". */
static double variable(const char *name)
{
    const char *text = getenv(name);
    int64_t number;

    return text && parse_count(text, &number) == 0 && number > 0 ? (double)number : INFINITY;
}

static double limit_of_batch_job(void)
{
    const double per_node = variable("SLURM_MEM_PER_NODE");

    if (isfinite(per_node))
        return MEBIBYTE * per_node;
    return MEBIBYTE * variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE");
}

struct memory_limit limits_memory(const struct measure_options *options)
{
    /* A batch system's limit is usually its control group's too, and that name says more. */
    const struct memory_limit found[] = {
        {limit_of_batch_job(), LIMIT_FROM_BATCH_JOB},
        {limits_of_control_group(), LIMIT_FROM_CONTROL_GROUP},
    };
    struct memory_limit lowest = {INFINITY, LIMIT_FROM_UNSTATED};
    const double node = 1024 * limits_number_in_file("/proc/meminfo", "MemTotal:");

    if (options->memory_limit > 0)
        return (struct memory_limit){(double)options->memory_limit, LIMIT_FROM_OPTION};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (found[i].bytes < lowest.bytes)
            lowest = found[i];
    /* The job may run on larger nodes than this one. */
    if (lowest.origin != LIMIT_FROM_BATCH_JOB && node < lowest.bytes)
        lowest = (struct memory_limit){node, LIMIT_FROM_NODE};
    return isfinite(lowest.bytes) ? lowest : (struct memory_limit){0};
}

struct optional limits_wall_time(const struct measure_options *options, double elapsed)
{
    const double by_slurm = variable("SLURM_JOB_END_TIME") - (double)time(NULL) + elapsed;
    const double seconds = options->time_limit > 0 ? options->time_limit
                           : isfinite(by_slurm)    ? round(by_slurm)
                                                   : variable("PBS_WALLTIME");

    return isfinite(seconds) && seconds > 0 ? known(seconds) : (struct optional){0};
}
