#include "tracker/mappings/unseen_mappings.h"

#include "tracker/heap/glibc_malloc.h"
#include "tracker/mappings/owners.h"
#include "tracker/mappings/range_set.h"
#include "tracker/output/allocation_log.h"
#include "tracker/runtime/maps.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/unwind/modules.h"

#include <errno.h>
#include <string.h>

enum { MAX_GUARD = 1 << 16 };

struct scan {
    int64_t iteration;
    uintptr_t guard_end; /* of the last mapping that could be a thread's guard page */
};

/* What the last scan found or has been excluded since, and the same for the scan after it. */
static struct range_set *known, *next_known;
static bool scanning;
static struct lock lock;
static THREAD_LOCAL bool holds_lock;

static bool enter(void)
{
    return own_memory_allocate_once((void **)&known, sizeof *known) &&
           own_memory_allocate_once((void **)&next_known, sizeof *next_known) &&
           lock_enter(&lock, &holds_lock);
}

void unseen_mappings_exclude(const void *start, size_t size)
{
    const struct range pages = range_of_pages(start, size);

    if (enter()) {
        range_set_add(known, pages);
        if (scanning)
            range_set_add(next_known, pages);
        lock_leave(&lock, &holds_lock);
    }
}

/* The first part of the range that is not known. It is empty if there is none. */
static struct range first_unknown(struct range range)
{
    if (!enter())
        return (struct range){range.end, range.end};
    range = range_set_first_gap(known, range);
    lock_leave(&lock, &holds_lock);
    return range;
}

/* The same kinds as in the `mapped` and `shared` metrics, less the code and data of libraries. */
static bool is_allocation(const struct mapping *mapping, const struct scan *scan)
{
    if (mapping->shared)
        return true;
    if (!mapping_is_anonymous(mapping))
        return *mapping->name != '[';
    return mapping->start != scan->guard_end && !(allocator.is_glibc && owners_are_kept()) &&
           !glibc_arena_bytes(mapping->start, mapping->end, NULL);
}

static void log_unknown_parts(const struct mapping *mapping, const struct scan *scan)
{
    const uintptr_t start = module_end(mapping->start);
    struct range rest = {start ? start : mapping->start, mapping->end};

    while (rest.start < rest.end) {
        own_memory_visit_new(unseen_mappings_exclude);
        const struct range part = first_unknown(rest);
        if (part.start >= part.end)
            break;
        if (part.end - part.start >= settings.log_allocs && is_allocation(mapping, scan))
            allocation_log_add(
                (struct log_entry){.kind = mapping->shared ? ALLOCATION_SHARED : ALLOCATION_MAPPING,
                                   .stack = LOG_NO_STACK,
                                   .size = part.end - part.start,
                                   .iteration = scan->iteration,
                                   .name = mapping->name});
        rest.start = part.end;
    }
}

static void visit(const struct mapping *mapping, void *context)
{
    struct scan *scan = context;

    if (!mapping->accessible) {
        if (mapping->end - mapping->start <= MAX_GUARD)
            scan->guard_end = mapping->end;
        return;
    }
    if (mapping->end - mapping->start >= settings.log_allocs)
        log_unknown_parts(mapping, scan);
    if (enter()) {
        range_set_add(next_known, (struct range){mapping->start, mapping->end});
        lock_leave(&lock, &holds_lock);
    }
}

void unseen_mappings_log(int64_t iteration)
{
    const int saved_errno = errno;

    if (!settings.log_allocs || !enter())
        return;
    next_known->count = 0;
    scanning = true;
    lock_leave(&lock, &holds_lock);

    const bool complete = maps_visit(visit, &(struct scan){.iteration = iteration});

    enter();
    if (complete) {
        struct range_set *old = known;
        known = next_known;
        next_known = old;
    }
    scanning = false;
    lock_leave(&lock, &holds_lock);
    errno = saved_errno;
}

void unseen_mappings_after_fork(void)
{
    if (lock.held) /* a thread that is gone may have left a set half moved */
        known = next_known = NULL;
    scanning = false;
    lock_release(&lock);
}
