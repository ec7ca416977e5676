#include "tracker/sampling/footprint.h"

#include "tracker/heap/allocator.h"
#include "tracker/heap/quarantine.h"
#include "tracker/mappings/owners.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/sampling/meters.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_WEIGHING = 256 << 10, LEAST_RECOUNT = 16 << 10, RECOUNT_DIVISOR = 16 };
enum { SHARED_PAGES_DIVISOR = 400 };

/* A handler runs with its own signal blocked, and may have interrupted malloc(). */
static bool may_be_in_handler(void)
{
    sigset_t blocked;

    sigemptyset(&blocked);
    return !settings.tick_every &&
           (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigisemptyset(&blocked));
}

/*
 * To the kernel, the headers and padding of many small blocks look like holes between them. Only
 * the allocator can tell, by walking its free lists. So it is asked only where they could be the
 * greater part, and then each time that the rise has doubled.
 */
static void weigh_blocks(int64_t live, int64_t spare, bool is_first)
{
    static int64_t first_live, first_spare, next_rise;
    static int64_t base_spare, base_overhead; /* at the first weighing */
    static bool has_base;

    if (is_first) {
        first_live = live;
        first_spare = spare;
        next_rise = FIRST_WEIGHING;
        has_base = false;
    }
    if (spare - first_spare < next_rise)
        return;
    next_rise = 2 * (spare - first_spare);
    if (live - first_live > next_rise ||
        (live - first_live) * MOST_BLOCK_OVERHEAD * 4 < next_rise || !allocator.is_glibc ||
        may_be_in_handler())
        return;

    const int64_t overhead = allocator_bytes_in_blocks() - live;
    record->allocator.weighed_spare = spare - (has_base ? base_spare : first_spare);
    record->allocator.weighed_overhead = overhead - (has_base ? base_overhead : 0);
    if (!has_base) {
        base_spare = spare;
        base_overhead = overhead;
        has_base = true;
    }
}

/* Counting takes long in a large heap, so it waits until `rss` has moved by a share of its rise. */
static void note_surplus(struct sketch *series, int64_t iteration,
                         const struct kernel_metrics *kernel, int64_t live)
{
    static int64_t first_rss, counted_rss;
    const int64_t rss = kernel->levels[METRIC_RSS];
    const uintptr_t start = kernel->footprint.break_start;

    if (series->count == 0)
        first_rss = rss;
    if (series->count == 0 ||
        llabs(rss - counted_rss) > llabs(rss - first_rss) / RECOUNT_DIVISOR + LEAST_RECOUNT) {
        int64_t resident = owners_allocator_resident_bytes();
        if (start)
            resident += resident_bytes_in((void *)start, (uintptr_t)syscall(SYS_brk, 0) - start);
        counted_rss = rss;
        sketch_add(series, iteration, resident > live ? resident - live : 0);
    }
}

static int64_t bytes_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? 1024 * strtoll(found + strlen(label), NULL, 10) : 0;
}

/* After a fork the tracker's own pages are shared too, but `rss` has left them out already. */
static int64_t shared_part_of(int64_t rss, const char *rollup)
{
    const int64_t resident = bytes_after(rollup, "\nRss:");
    const int64_t shared = resident - bytes_after(rollup, "\nPss:");
    const int64_t anonymous = bytes_after(rollup, "\nAnonymous:");
    const int64_t proportional = bytes_after(rollup, "\nPss_Anon:");

    if (proportional <= 0 || anonymous <= proportional || resident <= rss)
        return shared;

    const int64_t own = resident - rss < anonymous ? resident - rss : anonymous;
    const int64_t shared_per_mille = 1000 * (anonymous - proportional) / anonymous;
    return shared - own * shared_per_mille / 1000;
}

/* The kernel walks every page for this, so it gets only a small share of the time. */
static void note_shared_pages(int64_t iteration, int64_t rss)
{
    static int64_t next_time;
    char text[768];

    if (record->shared_pages.count > 0 && kernel_nanoseconds() < next_time)
        return;

    const int64_t start = kernel_thread_nanoseconds();
    if (kernel_read_text(PROC_SELF "smaps_rollup", text, sizeof text))
        sketch_add(&record->shared_pages, iteration, shared_part_of(rss, text));
    next_time = kernel_nanoseconds() + SHARED_PAGES_DIVISOR * (kernel_thread_nanoseconds() - start);
}

void footprint_note(int64_t iteration, const struct kernel_metrics *kernel)
{
    const struct footprint *footprint = &kernel->footprint;
    const int64_t live = meters[METRIC_HEAP].level + quarantine_resident_bytes();
    struct sketch *series = record->allocator.series;

    record->allocator.is_glibc = allocator.is_glibc;
    record->allocator.sight = owners_sight();
    if (kernel->levels[METRIC_MAPPED] == LEVEL_UNKNOWN)
        return;
    if (settings.tick_every)
        note_shared_pages(iteration, kernel->levels[METRIC_RSS]);
    weigh_blocks(live, footprint->taken - live, series->count == 0);
    sketch_add(&series[ALLOCATOR_SPARE], iteration, footprint->taken - live);
    sketch_add(&series[ALLOCATOR_EXTRA_ARENAS], iteration, footprint->extra_arenas);
    if (!allocator.is_glibc)
        note_surplus(&series[ALLOCATOR_SURPLUS], iteration, kernel, live);
}
