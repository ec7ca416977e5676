#include "tracker/sampling/kernel_metrics.h"

#include "record/group_name.h"
#include "tracker/heap/glibc_malloc.h"
#include "tracker/heap/quarantine.h"
#include "tracker/mappings/owners.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/maps.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/sampling/breakdown.h"
#include "tracker/sampling/memory_files.h"
#include "tracker/sampling/thread_stacks.h"
#include "tracker/ticks/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_ATTEMPTS = 3, MAX_REUSES = 15 };

struct mapping_totals {
    int64_t private_bytes, shared_bytes, count;
    int64_t allocator_bytes, extra_arena_bytes;
    uintptr_t break_start;
    enum allocator_sight sight;
};

/* From /proc/self/statm, in bytes. */
struct sizes {
    int64_t address_space, resident, data;
    int64_t heap; /* the break, and the blocks that have a mapping each; from an odd origin */
};

static struct arena_tally arenas; /* too large for a small stack */

static bool read_sizes(struct sizes *sizes)
{
    char text[160], *rest = text;
    int64_t fields[6];

    if (!kernel_read_text(PROC_SELF "statm", text, sizeof text))
        return false;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        fields[i] = strtoll(rest, &rest, 10) * getpagesize();

    const struct ledger chunks = ledger_read(&mapped_chunks);
    const int64_t page = getpagesize(), heap_end = (syscall(SYS_brk, 0) + page - 1) / page * page;
    *sizes = (struct sizes){
        .address_space = fields[0],
        .resident = fields[1],
        .data = fields[5],
        .heap = heap_end + chunks.added - chunks.removed - LOAD(program_break_bytes),
    };
    return true;
}

static int64_t allocator_bytes_in(const struct mapping *mapping, bool anonymous,
                                  enum allocator_sight sight)
{
    if (owners_are_kept())
        return owners_allocator_bytes((struct range){mapping->start, mapping->end}, anonymous,
                                      sight);
    return anonymous && mapping->writable ? glibc_arena_bytes(mapping->start, mapping->end, &arenas)
                                          : 0;
}

static void add_mapping(const struct mapping *mapping, void *context)
{
    struct mapping_totals *totals = context;
    int64_t bytes = (int64_t)(mapping->end - mapping->start);
    const bool anonymous = mapping_is_anonymous(mapping);

    totals->count++;
    if (mapping->shared) {
        totals->shared_bytes += bytes;
        memory_files_note_mapping(mapping);
        breakdown_add_mapping(METRIC_SHARED, mapping->name, bytes);
        return;
    }
    if (strcmp(mapping->name, "[heap]") == 0 && !totals->break_start)
        totals->break_start = mapping->start;
    if (!mapping->accessible || (!anonymous && *mapping->name == '[')) /* [heap], [stack] */
        return;

    const int64_t allocators = allocator_bytes_in(mapping, anonymous, totals->sight);
    bytes -= allocators;
    totals->allocator_bytes += allocators;
    totals->private_bytes += bytes;
    memory_files_note_mapping(mapping);
    breakdown_add_mapping(METRIC_MAPPED, anonymous ? "" : mapping->name, bytes);
}

static struct ledger read_exclusions(void)
{
    struct ledger stacks = thread_stacks_ledger(), chunks = ledger_read(&mapped_chunks);
    return (struct ledger){stacks.added + chunks.added + own_memory_private_bytes(),
                           stacks.removed + chunks.removed};
}

/* Other threads may map meanwhile. If they never pause, it reads high, which a floor ignores. */
static bool read_totals(struct mapping_totals *totals)
{
    struct ledger before = read_exclusions();

    for (int attempt = 1;; attempt++) {
        *totals = (struct mapping_totals){.sight = owners_sight()};
        memset(&arenas, 0, sizeof arenas);
        memory_files_clear_mappings();
        breakdown_clear_mappings();
        if (!maps_visit(add_mapping, totals))
            return false;
        totals->extra_arena_bytes = arenas.total - arenas.largest;
        totals->shared_bytes += memory_files_count_unmapped();

        /* The kernel lists these bytes as part of the allocator's [heap]. */
        const int64_t own_break = LOAD(program_break_bytes);
        totals->private_bytes += own_break;
        if (own_break != 0)
            breakdown_add_mapping(METRIC_MAPPED, GROUP_BREAK, own_break);

        struct ledger after = read_exclusions();
        const int64_t excluded = before.added - after.removed;
        if (totals->sight == ALLOCATOR_SEEN) {
            totals->private_bytes -= excluded;
            breakdown_exclude_anonymous(excluded);
        } else {
            totals->allocator_bytes -= excluded; /* they were taken for the allocator's */
        }
        totals->shared_bytes -= own_memory_shared_bytes();
        if (memcmp(&before, &after, sizeof before) == 0 || attempt == READ_ATTEMPTS)
            return true;
        before = after;
    }
}

/*
 * The list takes ten times as long to read as the rest of a survey. So while the process's sizes
 * move only with the heap, the last totals stand. A few calls change the list and not the sizes:
 * it is still read now and then, and after one such surprise, always.
 */
static bool current_totals(const struct sizes *sizes, uint64_t files, struct mapping_totals *totals)
{
    static struct mapping_totals last_totals;
    static int64_t last_sizes[2];
    static uint64_t last_files;
    static int reuses;
    static bool surprised;

    const int64_t other_sizes[2] = {sizes->address_space - sizes->heap, sizes->data - sizes->heap};
    bool same_sizes = memcmp(other_sizes, last_sizes, sizeof last_sizes) == 0 &&
                      files == last_files && owners_sight() == last_totals.sight;

    if (same_sizes && !surprised && reuses++ < MAX_REUSES) {
        *totals = last_totals;
        return true;
    }
    if (!read_totals(totals))
        return false;
    surprised |= same_sizes && (totals->private_bytes != last_totals.private_bytes ||
                                totals->shared_bytes != last_totals.shared_bytes);
    last_totals = *totals;
    last_files = files;
    memcpy(last_sizes, other_sizes, sizeof last_sizes);
    reuses = 0;
    return true;
}

/* Counted again only when the process's resident size has moved. */
static int64_t own_resident_bytes(const struct sizes *sizes)
{
    static int64_t last_resident, last_own;

    if (sizes->resident != last_resident)
        last_own = own_memory_resident_bytes();
    last_resident = sizes->resident;
    return last_own;
}

static int64_t known_if_counted(int64_t count)
{
    return count < 0 ? LEVEL_UNKNOWN : count;
}

struct kernel_metrics kernel_metrics_read(void)
{
    struct kernel_metrics kernel = {0};
    struct mapping_totals totals;
    struct sizes sizes;

    for (int metric = METRIC_MAPPED; metric < BUILTIN_METRICS; metric++)
        kernel.levels[metric] = LEVEL_UNKNOWN;
    kernel.levels[METRIC_FDS] = known_if_counted(kernel_count_descriptors());
    kernel.levels[METRIC_THREADS] = known_if_counted(kernel_count_threads() - clock_thread_count());

    const uint64_t files = memory_files_find(kernel.levels[METRIC_FDS]);
    if (!read_sizes(&sizes)) {
        kernel.error = errno;
        return kernel;
    }
    kernel.levels[METRIC_RSS] =
        sizes.resident - own_resident_bytes(&sizes) - quarantine_resident_bytes();
    kernel.address_space = sizes.address_space;

    if (current_totals(&sizes, files, &totals)) {
        kernel.levels[METRIC_MAPPED] = totals.private_bytes;
        kernel.levels[METRIC_SHARED] = totals.shared_bytes;
        kernel.mappings = totals.count;
        kernel.footprint = (struct footprint){
            .taken = sizes.heap + totals.allocator_bytes,
            .break_start = totals.break_start,
            .extra_arenas = totals.extra_arena_bytes,
        };
    } else {
        kernel.error = errno;
    }
    return kernel;
}

int64_t kernel_metrics_next_tick(int64_t iteration, int64_t planned)
{
    int64_t stride = (iteration > planned ? iteration : planned) / 128;

    if (stride > iteration / 32)
        stride = iteration / 32;
    if (stride < 2)
        return iteration + 1;

    uint64_t hash = (uint64_t)iteration * 0x9e3779b97f4a7c15U >> 32;
    int64_t next = iteration + (stride + 1) / 2 + (int64_t)(hash % (uint64_t)(stride + 1));
    return iteration < planned && next > planned ? planned : next;
}
