#include "tracker/limits/guard.h"

#include "tracker/family/follower.h"
#include "tracker/limits/net_growth.h"
#include "tracker/looks/schedule.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/settings.h"
#include "tracker/sampling/meters.h"

#include <unistd.h>

/* Nanoseconds for which a loop goes on after a fault, so that there is something to report. */
enum { TIME_AFTER_FAULT = 1000000000 };

static struct net_growth growths[RECORD_MAX_SERIES];

static int64_t growth_of(size_t series, int64_t iteration)
{
    return net_growth_to(&growths[series], meters[series].level, iteration);
}

void guard_stop(enum record_state why)
{
    if (record->iterations == settings.iterations)
        return;
    if (settings.limits_need_begin && (!record->began || record->iterations > settings.iterations))
        return;
    stack_writer_checkpoint(record->iterations, true);
    looks_consider_last(record->iterations);
    record_finish(why, 0);
    _exit(1); /* a launcher then ends the other ranks */
}

static void stop_if_over(int64_t amount, int64_t limit, enum record_state why)
{
    if (limit == 0 || amount <= limit)
        return;
    if (!record->lineage.leader)
        guard_stop(why);
    else if (why != RECORD_STOPPED_BY_TIME) /* the leader has its own clock */
        follower_ask_to_stop(why);
}

void guard_check_heap(int64_t iteration)
{
    stop_if_over(growth_of(METRIC_HEAP, iteration), settings.max_growth, RECORD_STOPPED_BY_GROWTH);
}

void guard_check_probes(int64_t iteration)
{
    for (size_t i = BUILTIN_METRICS; i < record->series_count; i++)
        if (record->series[i].probe && record->series[i].unit == UNIT_BYTES)
            stop_if_over(growth_of(i, iteration), settings.max_growth, RECORD_STOPPED_BY_GROWTH);
}

void guard_check_survey(int64_t iteration)
{
    /* Pages that were allocated once may be touched for the first time at any later iteration. */
    int64_t mapped = growth_of(METRIC_MAPPED, iteration),
            shared = growth_of(METRIC_SHARED, iteration);
    int64_t resident = growth_of(METRIC_RSS, iteration);
    for (int metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        resident -= growths[metric].first + growths[metric].largest_step;

    stop_if_over(mapped, settings.max_growth, RECORD_STOPPED_BY_GROWTH);
    stop_if_over(shared, settings.max_growth, RECORD_STOPPED_BY_GROWTH);
    stop_if_over(resident, settings.max_growth, RECORD_STOPPED_BY_GROWTH);
    stop_if_over(record->pressure.written, settings.max_writes, RECORD_STOPPED_BY_WRITES);
    stop_if_over(record->clock.last.value, settings.max_time, RECORD_STOPPED_BY_TIME);
    if (*record->fault && record->began && iteration < settings.iterations)
        stop_if_over(record->clock.last.value, TIME_AFTER_FAULT, RECORD_STOPPED_BY_TIME);
}
