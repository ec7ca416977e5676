#include "measure/search/forecast.h"

#include "analysis/series/pace.h"
#include "measure/job/limits.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

/* The share of a limit that a forecast may use: more of ours, less of what others need too. */
static const double OWN_SHARE = 0.85, MACHINE_SHARE = 0.5;

/* Systems cap these in more ways than can be read: cgroups, System V's table of 4,096 segments. */
static const double MAX_NEW_THREADS = 2048, MAX_NEW_SEGMENTS = 2048;
static const double THREAD_STACK_BYTES = 8 << 20;

static double free_bytes(const char *folder)
{
    struct statvfs status;

    if (statvfs(folder, &status) != 0 || status.f_blocks == 0)
        return INFINITY;
    return (double)status.f_bavail * (double)status.f_frsize;
}

struct headroom forecast_headroom(void)
{
    return (struct headroom){
        .memory = fmin(1024 * limits_number_in_file("/proc/meminfo", "MemAvailable:"),
                       limits_of_control_group()),
        .shared_memory = free_bytes("/dev/shm"),
        .disk = free_bytes("."),
        .mappings = limits_number_in_file("/proc/sys/vm/max_map_count", ""),
        .threads = fmin(limits_number_in_file("/proc/sys/kernel/pid_max", ""),
                        limits_number_in_file("/sys/fs/cgroup/pids.max", "")),
    };
}

static struct pace time_pace(const struct launch *launch, double fixed_seconds)
{
    struct pace pace = pace_of_time(&launch->clock);

    /* Setting up and tearing down can take longer for a longer loop too. */
    pace.rate += fmax(0, launch->seconds - pace.total - fixed_seconds) / fmax(1, pace.iterations);
    pace.total = launch->seconds;
    return pace;
}

double forecast_seconds(const struct launch *launch, double fixed_seconds, int64_t iterations)
{
    struct pace pace = time_pace(launch, fixed_seconds);
    return pace_total_at(&pace, (double)iterations);
}

static void shorten(struct reach *reach, const struct pace *pace, double room,
                    enum length_limit limit)
{
    double iterations = pace_reach(pace, room);

    if (iterations < reach->iterations)
        *reach = (struct reach){iterations, limit};
}

static struct pace steady_pace(const struct launch *launch, int64_t total)
{
    double count = (double)launch->iterations;
    return (struct pace){count, (double)total, fmax(0, (double)total) / fmax(1, count - 1), 0};
}

static void shorten_for_bytes(struct reach *reach, const struct launch *launch,
                              const struct pace *pace, const struct allowance *allowance)
{
    const double processes = fmax(launch->world_size, (double)launch->rank_count);
    const double left =
        fmin(allowance->headroom.memory / processes, (double)launch->pressure.address_space_left);

    shorten(reach, pace, OWN_SHARE * allowance->max_growth, LIMIT_MAX_GROWTH);
    shorten(reach, pace, MACHINE_SHARE * left, LIMIT_MEMORY);
}

struct setup forecast_setup(const struct launch *launch)
{
    struct setup setup = {.iterations = (double)launch->iterations};

    for (size_t i = 0; i < launch->metric_count; i++) {
        const struct metric *metric = launch->metrics[i].metric;
        if (metric->series < BUILTIN_METRICS && metric->unit == UNIT_BYTES &&
            !series_is_advisory(metric->series))
            setup.bytes += (double)launch->metrics[i].series.first.value;
    }
    return setup;
}

/* A program may set aside room for every iteration before the first. No one launch shows that. */
static void shorten_for_setup(struct reach *reach, const struct launch *launch,
                              const struct allowance *allowance)
{
    const struct setup first = allowance->first_setup, now = forecast_setup(launch);
    const double more = now.bytes - first.bytes;

    if (more > 0 && now.iterations > first.iterations) {
        const struct pace pace = {now.iterations, more, more / (now.iterations - first.iterations),
                                  0};
        shorten_for_bytes(reach, launch, &pace, allowance);
    }
}

static void shorten_for_metric(struct reach *reach, const struct launch *launch,
                               const struct worst_metric *worst, const struct allowance *allowance)
{
    const struct metric *metric = worst->metric;
    const struct record_pressure *pressure = &launch->pressure;
    const struct headroom *headroom = &allowance->headroom;
    double share = MACHINE_SHARE / launch->world_size, first = (double)worst->series.first.value;
    double address_space = MACHINE_SHARE * (double)pressure->address_space_left;

    if (verdict_passes(metric->judgement.verdict) && !metric->judgement.within_capacity &&
        !metric->judgement.within_caches)
        return;

    bool growing = metric->judgement.verdict != VERDICT_INCONCLUSIVE;
    struct pace pace = pace_of_level(&worst->series, growing);
    if (metric->unit == UNIT_BYTES)
        shorten_for_bytes(reach, launch, &pace, allowance);
    if (metric->series == METRIC_SHARED)
        shorten(reach, &pace, share * headroom->shared_memory, LIMIT_MEMORY);
    if (metric->series == METRIC_FDS)
        shorten(reach, &pace, OWN_SHARE * ((double)pressure->descriptor_limit - first),
                LIMIT_DESCRIPTORS);
    if (metric->series == METRIC_THREADS) {
        double allowed = share * fmin(headroom->threads, (double)pressure->thread_limit);
        shorten(reach, &pace, fmin(MAX_NEW_THREADS, allowed), LIMIT_THREADS);
        shorten(reach, &pace, address_space / THREAD_STACK_BYTES, LIMIT_MEMORY);
    }
}

static void shorten_for_mappings(struct reach *reach, const struct launch *launch,
                                 const struct headroom *headroom)
{
    const struct record_pressure *pressure = &launch->pressure;
    const struct worst_metric *shared = launch_metric(launch, builtin_metric_name(METRIC_SHARED));
    struct pace pace = steady_pace(launch, pressure->last_mappings - pressure->first_mappings);
    double room = MACHINE_SHARE * (headroom->mappings - (double)pressure->first_mappings);

    if (shared && shared->metric->judgement.verdict == VERDICT_GROWING)
        room = fmin(room, MAX_NEW_SEGMENTS / launch->world_size);
    shorten(reach, &pace, room, LIMIT_MAPPINGS);
}

struct reach forecast_reach(const struct launch *launch, const struct allowance *allowance)
{
    struct reach reach = {INFINITY, LIMIT_NONE};
    struct pace time = time_pace(launch, allowance->fixed_seconds);
    struct pace written = steady_pace(launch, launch->pressure.written);

    shorten(&reach, &time, OWN_SHARE * allowance->seconds, LIMIT_BUDGET);
    if (allowance->timeout > 0) /* a time-out is a failure, so it gets a wide berth */
        shorten(&reach, &time, MACHINE_SHARE * allowance->timeout, LIMIT_TIMEOUT);
    shorten(&reach, &written, OWN_SHARE * allowance->max_growth, LIMIT_WRITES);
    shorten(&reach, &written, MACHINE_SHARE * allowance->headroom.disk / launch->world_size,
            LIMIT_DISK);
    for (size_t i = 0; i < launch->metric_count; i++)
        shorten_for_metric(&reach, launch, &launch->metrics[i], allowance);
    shorten_for_setup(&reach, launch, allowance);
    shorten_for_mappings(&reach, launch, &allowance->headroom);
    return reach;
}
