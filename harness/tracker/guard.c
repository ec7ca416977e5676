#include "tracker/guard.h"

#include "tracker/kernel.h"
#include "tracker/meters.h"
#include "tracker/refusals.h"
#include "tracker/settings.h"
#include "tracker/stacks/stack_writer.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Nanoseconds for which a loop goes on after a fault, so that there is something to report. */
enum { TIME_AFTER_FAULT = 1000000000 };

/* Growth from the first tick on. The largest single step is left out: it may be a one-time cost. */
struct climb {
    int64_t first, last, largest_step;
};

static struct climb climbs[BUILTIN_METRICS];
static int64_t first_written, mapping_limit, address_space_limit;

static int64_t climb_to(enum builtin_metric metric, int64_t iteration)
{
    struct climb *climb = &climbs[metric];
    int64_t level = meters[metric].level;

    if (level == SURVEY_UNKNOWN)
        return 0;
    if (iteration == 1)
        *climb = (struct climb){level, level, 0};
    if (level - climb->last > climb->largest_step)
        climb->largest_step = level - climb->last;
    climb->last = level;
    return level - climb->first - climb->largest_step;
}

static void stop_if_over(int64_t amount, int64_t limit, enum record_state why)
{
    if (limit == 0 || amount <= limit || record->iterations == settings.iterations)
        return;
    if (settings.limits_need_begin && (!record->began || record->iterations > settings.iterations))
        return;
    stack_writer_checkpoint(record->iterations, true);
    record_finish(why, 0);
    _exit(1); /* a launcher then ends the other ranks */
}

void guard_check_heap(int64_t iteration)
{
    stop_if_over(climb_to(METRIC_HEAP, iteration), settings.max_growth, RECORD_STOPPED_BY_GROWTH);
}

static int64_t limit_of(int resource)
{
    struct rlimit limit;
    bool finite = getrlimit(resource, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return finite ? (int64_t)limit.rlim_cur : INT64_MAX;
}

static int64_t read_mapping_limit(void)
{
    char text[32];
    return kernel_read_text("/proc/sys/vm/max_map_count", text, sizeof text)
               ? strtoll(text, NULL, 10)
               : INT64_MAX;
}

/* Asks again only near the limit that the loop began with, since the program may have raised it. */
static bool exceeds_limit(int64_t needed, int64_t first_limit, int resource)
{
    return needed > first_limit && needed > limit_of(resource);
}

/* Has the loop been refused about what it has itself kept, or less? A vector asks for double. */
static bool growth_was_refused(void)
{
    int64_t retained = 0;

    for (int metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        retained += record->series[metric].sketch.last.value - record->series[metric].sketch.before;
    return retained > 0 && refusals_least_memory() / 2 <= (size_t)retained;
}

/* An iteration fails some way short of a limit, since it needs more than it keeps. */
static enum shortage find_shortage(int64_t iteration, const struct survey *survey)
{
    enum { SPARE_DESCRIPTORS = 8, SPARE_MAPPINGS = 64, SPARE_ADDRESS_SHARE = 16 };
    const struct record_pressure *pressure = &record->pressure;
    bool thread_refused = refusals_take_thread();

    if (survey_lacked_descriptors(survey) ||
        (climb_to(METRIC_FDS, iteration) > 0 &&
         exceeds_limit(survey->levels[METRIC_FDS] + SPARE_DESCRIPTORS, pressure->descriptor_limit,
                       RLIMIT_NOFILE)))
        return SHORTAGE_DESCRIPTORS;
    if (thread_refused)
        return SHORTAGE_THREADS;
    if (survey->mappings > mapping_limit - SPARE_MAPPINGS)
        return SHORTAGE_MAPPINGS;
    if (growth_was_refused() ||
        exceeds_limit(survey->address_space + pressure->address_space_left / SPARE_ADDRESS_SHARE,
                      address_space_limit, RLIMIT_AS))
        return SHORTAGE_ADDRESS_SPACE;
    return SHORTAGE_NONE;
}

static void note_pressure(int64_t iteration, const struct survey *survey)
{
    struct record_pressure *pressure = &record->pressure;
    int64_t written = settings.max_writes ? kernel_bytes_written() : -1; /* only the cap needs it */

    if (iteration == 1) {
        first_written = written;
        mapping_limit = read_mapping_limit();
        pressure->first_mappings = survey->mappings;
        pressure->descriptor_limit = limit_of(RLIMIT_NOFILE);
        pressure->thread_limit = limit_of(RLIMIT_NPROC);
        address_space_limit = limit_of(RLIMIT_AS);
        pressure->address_space_left = address_space_limit - survey->address_space;
    }
    if (written >= 0 && first_written >= 0)
        pressure->written = written - first_written;
    if (survey->mappings > 0)
        pressure->last_mappings = survey->mappings;
    pressure->shortage = find_shortage(iteration, survey);
}

void guard_check_survey(int64_t iteration, const struct survey *survey)
{
    note_pressure(iteration, survey);

    /* Pages that were allocated once may be touched for the first time at any later iteration. */
    int64_t mapped = climb_to(METRIC_MAPPED, iteration),
            shared = climb_to(METRIC_SHARED, iteration);
    int64_t resident = climb_to(METRIC_RSS, iteration);
    for (int metric = METRIC_HEAP; metric <= METRIC_SHARED; metric++)
        resident -= climbs[metric].first + climbs[metric].largest_step;

    stop_if_over(record->glibc_allocator ? mapped : 0, settings.max_growth,
                 RECORD_STOPPED_BY_GROWTH);
    stop_if_over(shared, settings.max_growth, RECORD_STOPPED_BY_GROWTH);
    stop_if_over(resident, settings.max_growth, RECORD_STOPPED_BY_GROWTH);
    stop_if_over(record->pressure.written, settings.max_writes, RECORD_STOPPED_BY_WRITES);
    stop_if_over(record->clock.last.value, settings.max_time, RECORD_STOPPED_BY_TIME);
    if (*record->fault && record->began && iteration < settings.iterations)
        stop_if_over(record->clock.last.value, TIME_AFTER_FAULT, RECORD_STOPPED_BY_TIME);
}
