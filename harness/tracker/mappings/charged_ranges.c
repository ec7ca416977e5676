#include "tracker/mappings/charged_ranges.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/stacks.h"

#include <string.h>
#include <unistd.h>

enum { MAX_RANGES = 1 << 18 }; /* later mappings go uncharged, and the totals stay right */

struct range {
    uintptr_t start, end;
    uint32_t receipt;
    enum builtin_metric metric;
};

/* Disjoint, and from high addresses to low: the kernel hands them out so, and a leak appends. */
static struct range *ranges;
static size_t count;
static bool overflowed;

static struct lock lock;
static THREAD_LOCAL bool inside; /* the unwinder, or a signal handler, may map too */

static uintptr_t page_end(const void *start, size_t size)
{
    const uintptr_t page = (uintptr_t)getpagesize();
    return ((uintptr_t)start + size + page - 1) & ~(page - 1);
}

/* The index of the first range that starts below the address. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0, high = count;

    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (ranges[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Not for shared mappings, since shmdt() removes one whole. */
static bool joins(const struct range *lower, const struct range *upper)
{
    return lower->end == upper->start && lower->receipt == upper->receipt &&
           lower->metric == METRIC_MAPPED && upper->metric == METRIC_MAPPED;
}

static void insert(struct range range)
{
    const size_t at = first_below(range.start);

    if (at > 0 && joins(&range, &ranges[at - 1])) {
        ranges[at - 1].start = range.start;
        return;
    }
    if (at < count && joins(&ranges[at], &range)) {
        ranges[at].end = range.end;
        return;
    }
    if (!ranges)
        ranges = own_memory_map(MAX_RANGES * sizeof *ranges);
    if (!ranges || count == MAX_RANGES) {
        stacks_release(range.receipt, (int64_t)(range.end - range.start));
        STORE(overflowed, true);
        return;
    }
    memmove(ranges + at + 1, ranges + at, (count++ - at) * sizeof *ranges);
    ranges[at] = range;
}

void charged_ranges_add(const void *start, size_t size, enum builtin_metric metric)
{
    struct range range = {(uintptr_t)start, page_end(start, size), .metric = metric};

    if (inside)
        return;
    /* Outside the lock, since an unwind may wait for the loader, whose holder may be mapping. */
    inside = true;
    range.receipt = stacks_charge(builtin_metric_name(metric), (int64_t)(range.end - range.start));
    lock_acquire(&lock);
    insert(range);
    lock_leave(&lock, &inside);
}

void charged_ranges_release(const void *address, size_t size)
{
    const uintptr_t start = (uintptr_t)address, end = page_end(address, size);

    /* The kernel refuses these, and unmaps nothing. */
    if (page_end(address, 0) != start || end <= start || !lock_enter(&lock, &inside))
        return;
    for (size_t at; (at = first_below(end)) < count && ranges[at].end > start;) {
        const struct range cut = ranges[at];
        const uintptr_t from = cut.start > start ? cut.start : start;
        const uintptr_t to = cut.end < end ? cut.end : end;

        stacks_release(cut.receipt, (int64_t)(to - from));
        if (cut.start < from)
            ranges[at].end = from;
        else
            memmove(ranges + at, ranges + at + 1, (--count - at) * sizeof *ranges);
        if (to < cut.end)
            insert((struct range){to, cut.end, cut.receipt, cut.metric});
    }
    lock_leave(&lock, &inside);
}

size_t charged_ranges_find(const void *address, enum builtin_metric *metric)
{
    size_t size = 0;

    if (!lock_enter(&lock, &inside))
        return 0;
    const size_t at = first_below((uintptr_t)address + 1);
    if (at < count && ranges[at].end > (uintptr_t)address) {
        size = ranges[at].end - (uintptr_t)address;
        *metric = ranges[at].metric;
    }
    lock_leave(&lock, &inside);
    return size;
}

bool charged_ranges_overflowed(void)
{
    return LOAD(overflowed);
}

void charged_ranges_after_fork(void)
{
    if (lock.held) /* by a thread that was in mid-change, and is not in this process */
        count = 0;
    lock_release(&lock);
}
