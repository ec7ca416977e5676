#include "tracker/pressure.h"

#include "tracker/climb.h"
#include "tracker/kernel.h"
#include "tracker/record_writer.h"
#include "tracker/refusals.h"
#include "tracker/settings.h"

#include <stdlib.h>
#include <sys/resource.h>

static struct climb descriptors;
static int64_t first_written, mapping_limit, address_space_limit;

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
        (climb_to(&descriptors, survey->levels[METRIC_FDS], iteration) > 0 &&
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

void pressure_note(int64_t iteration, const struct survey *survey)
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
