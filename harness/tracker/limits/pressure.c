#include "tracker/limits/pressure.h"

#include "tracker/limits/net_growth.h"
#include "tracker/limits/refusals.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>

static struct net_growth descriptors;
static int64_t first_written, mapping_limit, address_space_limit;

static struct memory_use {
    struct net_growth growth;
    bool was_refused, is_exhausted;
} memory;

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

static int64_t retained_in(enum builtin_metric metric)
{
    const struct sketch *sketch = &record->series[metric].sketch;
    return sketch->last.value - sketch->before;
}

/* Has it been refused about as much as this, or less? A vector asks for double. */
static bool explains_refusal(int64_t growth, size_t refused)
{
    return growth > 0 && refused / 2 <= (size_t)growth;
}

/*
 * A program may ask for less and less until it gets its workspace. So what was kept in a single
 * step counts only against a loop that comes back for more.
 */
static void note_refusals(int64_t iteration)
{
    const size_t refused = refusals_take_memory();
    const int64_t retained =
        retained_in(METRIC_HEAP) + retained_in(METRIC_SHARED) + retained_in(METRIC_MAPPED);
    const int64_t grown = net_growth_to(&memory.growth, retained, iteration);

    if (explains_refusal(memory.was_refused ? retained : grown, refused))
        memory.is_exhausted = true;
    memory.was_refused |= explains_refusal(retained, refused);
}

/* An iteration fails some way short of a limit, since it needs more than it keeps. */
static enum shortage find_shortage(int64_t iteration, const struct kernel_metrics *kernel)
{
    enum { SPARE_DESCRIPTORS = 8, SPARE_MAPPINGS = 64, SPARE_ADDRESS_SHARE = 16 };
    const struct record_pressure *pressure = &record->pressure;
    bool thread_refused = refusals_take_thread();

    if (kernel_metrics_lacked_descriptors(kernel) ||
        (net_growth_to(&descriptors, kernel->levels[METRIC_FDS], iteration) > 0 &&
         exceeds_limit(kernel->levels[METRIC_FDS] + SPARE_DESCRIPTORS, pressure->descriptor_limit,
                       RLIMIT_NOFILE)))
        return SHORTAGE_DESCRIPTORS;
    if (thread_refused)
        return SHORTAGE_THREADS;
    if (kernel->mappings > mapping_limit - SPARE_MAPPINGS)
        return SHORTAGE_MAPPINGS;
    if (memory.is_exhausted ||
        exceeds_limit(kernel->address_space + pressure->address_space_left / SPARE_ADDRESS_SHARE,
                      address_space_limit, RLIMIT_AS))
        return SHORTAGE_ADDRESS_SPACE;
    return SHORTAGE_NONE;
}

void pressure_note(int64_t iteration, const struct kernel_metrics *kernel)
{
    struct record_pressure *pressure = &record->pressure;
    int64_t written = settings.max_writes ? kernel_bytes_written() : -1; /* only the cap needs it */

    if (iteration == 1) {
        first_written = written;
        memory = (struct memory_use){0};
        mapping_limit = read_mapping_limit();
        pressure->first_mappings = kernel->mappings;
        pressure->descriptor_limit = limit_of(RLIMIT_NOFILE);
        pressure->thread_limit = limit_of(RLIMIT_NPROC);
        address_space_limit = limit_of(RLIMIT_AS);
        pressure->address_space_left = address_space_limit - kernel->address_space;
    }
    if (written >= 0 && first_written >= 0)
        pressure->written = written - first_written;
    if (kernel->mappings > 0)
        pressure->last_mappings = kernel->mappings;
    note_refusals(iteration);
    pressure->shortage = find_shortage(iteration, kernel);
}

void pressure_note_failure(void)
{
    const int spare = kernel_open("/", O_PATH);

    if (spare >= 0)
        kernel_close(spare);
    else if (errno == EMFILE || errno == ENFILE)
        record->pressure.shortage = SHORTAGE_DESCRIPTORS;
    if (refusals_take_thread())
        record->pressure.shortage = SHORTAGE_THREADS;
}
