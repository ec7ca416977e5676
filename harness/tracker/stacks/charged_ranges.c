#include "tracker/stacks/charged_ranges.h"

#include "tracker/own_memory.h"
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

static struct lock lock;
static THREAD_LOCAL bool inside; /* the unwinder, or a signal handler, may map too */

static bool enter(void)
{
    if (inside)
        return false;
    inside = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lock_acquire(&lock);
    return true;
}

static void leave(void)
{
    lock_release(&lock);
    inside = false;
}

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

static void insert(struct range range)
{
    if (!ranges)
        ranges = own_memory_map(MAX_RANGES * sizeof *ranges);
    if (!ranges || count == MAX_RANGES) {
        stacks_release(range.receipt, (int64_t)(range.end - range.start));
        return;
    }
    const size_t at = first_below(range.start);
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
    leave();
}

void charged_ranges_release(const void *address, size_t size)
{
    const uintptr_t start = (uintptr_t)address, end = page_end(address, size);

    /* The kernel refuses these, and unmaps nothing. */
    if (page_end(address, 0) != start || end <= start || !enter())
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
    leave();
}

size_t charged_ranges_find(const void *address, enum builtin_metric *metric)
{
    size_t size = 0;

    if (!enter())
        return 0;
    const size_t at = first_below((uintptr_t)address + 1);
    if (at < count && ranges[at].end > (uintptr_t)address) {
        size = ranges[at].end - (uintptr_t)address;
        *metric = ranges[at].metric;
    }
    leave();
    return size;
}

void charged_ranges_after_fork(void)
{
    if (lock.held) /* by a thread that was in mid-change, and is not in this process */
        count = 0;
    lock_release(&lock);
}
