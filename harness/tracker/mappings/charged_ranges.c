#include "tracker/mappings/charged_ranges.h"

#include "record/stack_format.h"
#include "tracker/peak/touched.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/stacks.h"

#include <string.h>
#include <unistd.h>

enum { MAX_RANGES = 1 << 18 }; /* later mappings go uncharged, and the totals stay right */

struct range {
    uintptr_t start, end;
    uint32_t receipt;
    enum builtin_metric metric;
    size_t touched; /* when it was last weighed */
};

/* Disjoint, and from high addresses to low: the kernel hands them out so, and a leak appends. */
static struct range *ranges;
static size_t count;
static bool overflowed;
static int64_t all_touched;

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

static void count_touched(const struct range *range, int64_t change)
{
    if (change == 0)
        return;
    stacks_charge_beside(range->receipt, STACK_METRIC_TOUCHED, change);
    STORE(all_touched, all_touched + change);
}

/* Which of its pages were touched is not kept, so a part has its share. */
static struct range part_of(struct range whole, uintptr_t start, uintptr_t end)
{
    whole.touched =
        (size_t)((__uint128_t)whole.touched * (end - start) / (whole.end - whole.start));
    whole.start = start;
    whole.end = end;
    return whole;
}

static void insert(struct range range)
{
    const size_t at = first_below(range.start);

    if (at > 0 && joins(&range, &ranges[at - 1])) {
        ranges[at - 1].start = range.start;
        ranges[at - 1].touched += range.touched;
        return;
    }
    if (at < count && joins(&ranges[at], &range)) {
        ranges[at].end = range.end;
        ranges[at].touched += range.touched;
        return;
    }
    if (!ranges)
        ranges = own_memory_map(MAX_RANGES * sizeof *ranges);
    if (!ranges || count == MAX_RANGES) {
        stacks_release(range.receipt, (int64_t)(range.end - range.start));
        count_touched(&range, -(int64_t)range.touched);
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
        const struct range below = part_of(cut, cut.start, from), above = part_of(cut, to, cut.end);

        stacks_release(cut.receipt, (int64_t)(to - from));
        count_touched(&cut, (int64_t)(below.touched + above.touched - cut.touched));
        if (cut.start < from)
            ranges[at] = below;
        else
            memmove(ranges + at, ranges + at + 1, (--count - at) * sizeof *ranges);
        if (to < cut.end)
            insert(above);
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

void charged_ranges_weigh(uintptr_t start, uintptr_t end)
{
    if (!LOAD(count) || !lock_enter(&lock, &inside))
        return;

    const int pagemap = touched_open();
    for (size_t at = first_below(end); pagemap >= 0 && at < count && ranges[at].end > start; at++) {
        struct range *range = &ranges[at];
        const size_t touched =
            range->metric == METRIC_MAPPED ? touched_bytes(pagemap, range->start, range->end) : 0;

        count_touched(range, (int64_t)(touched - range->touched));
        range->touched = touched;
    }
    if (pagemap >= 0)
        kernel_close(pagemap);
    lock_leave(&lock, &inside);
}

int64_t charged_ranges_touched(void)
{
    return LOAD(all_touched);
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
