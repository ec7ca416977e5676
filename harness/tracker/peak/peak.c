#include "tracker/peak/peak.h"

#include "tracker/family/family.h"
#include "tracker/heap/heap.h"
#include "tracker/mappings/charged_ranges.h"
#include "tracker/output/record_writer.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/spare_stack.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A peak is written down when it beats the last by both, so there are under a thousand. */
enum { LEAST_RISE = 1 << 20, RISE_DIVISOR = 100 };

/* A thread looks again after the larger of these. That much of each thread's can go unseen. */
enum { LEAST_STRIDE = 1 << 18, STRIDE_DIVISOR = 1024 };

enum { FALL_DIVISOR = 10 }; /* a peak is over once it has lost this share */

/* Weighing mappings waits for so many times as long as it took. */
enum { TICK_PATIENCE = 200, UNMAPPING_PATIENCE = 20 };

static struct lock lock;
static THREAD_LOCAL bool holds_lock;

static struct {
    bool is_watching; /* there is a record */
    bool is_over;
    int64_t to_beat, inherited;
    int64_t next_weighing, next_unmapping;
} peak;

static int64_t level_now(void)
{
    return counters_live_bytes() + charged_ranges_touched();
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* At once, and to the file: the next thing that the program does may get it killed. */
static NO_INLINE void write_down(void)
{
    if (!lock_enter(&lock, &holds_lock))
        return;

    const int64_t level = level_now();
    if (level >= peak.to_beat) {
        STORE(peak.to_beat, level + larger(LEAST_RISE, level / RISE_DIVISOR));
        peak.is_over = false;
        record->peak.from = record->peak.until = kernel_nanoseconds();
        record->peak.bytes = level;
        record->peak.resident = 0;
        stack_writer_peak(level);
        if (family && level - peak.inherited > LOAD(family->highest_peak))
            STORE(family->highest_peak, level - peak.inherited);
    }
    lock_leave(&lock, &holds_lock);
}

static void look(void)
{
    if (LOAD(peak.is_watching) && level_now() >= LOAD(peak.to_beat))
        WITH_STACK_ROOM(write_down);
}

static int64_t stride(void)
{
    return larger(LEAST_STRIDE, LOAD(peak.to_beat) / STRIDE_DIVISOR);
}

SLOW_PATH void peak_look_slowly(struct counters *counters, size_t size)
{
    const int64_t own = (int64_t)(counters->allocated - counters->freed), step = stride();

    counters->next_look = settings.tick_every ? counters->allocated + (uint64_t)step : UINT64_MAX;

    /* The total takes a cache line from every thread. One that only churns has not raised it. */
    if (own - (int64_t)size < counters->lowest)
        counters->lowest = own - (int64_t)size;
    if (own - counters->lowest >= step / 2) {
        counters->lowest = own;
        look();
    }
}

static void weigh_mappings(uintptr_t start, uintptr_t end, int64_t *next, int patience)
{
    const int64_t began = kernel_nanoseconds();

    if (began < LOAD(*next))
        return;

    const int64_t before = kernel_thread_nanoseconds();
    WITH_STACK_ROOM(charged_ranges_weigh, start, end);
    STORE(*next, began + patience * (kernel_thread_nanoseconds() - before));
}

void peak_note_unmapping(const void *start, size_t size)
{
    const int saved_errno = errno;

    if (!LOAD(peak.is_watching) || size < LEAST_RISE || size > INT64_MAX / 2 ||
        level_now() + (int64_t)size < LOAD(peak.to_beat))
        return;
    weigh_mappings((uintptr_t)start, (uintptr_t)start + size, &peak.next_unmapping,
                   UNMAPPING_PATIENCE);
    look();
    errno = saved_errno;
}

static NO_INLINE void write_refusal(size_t size, uint32_t id)
{
    const uint32_t stack = settings.stacks ? stack_writer_number(id) : 0;
    const bool has_stack = stack && stack_writer_flush();

    if (lock_enter(&lock, &holds_lock)) {
        record->refusal = (struct record_refusal){.count = record->refusal.count + 1,
                                                  .bytes = size,
                                                  .held = level_now(),
                                                  .at = kernel_nanoseconds(),
                                                  .stack = has_stack ? stack : 0};
        lock_leave(&lock, &holds_lock);
    }
}

SLOW_PATH void peak_note_refusal(size_t size)
{
    const int saved_errno = errno;

    if (!LOAD(peak.is_watching) || heap_pause_depth)
        return;

    const uint32_t id = settings.stacks ? stacks_capture(counters_accounts(), NULL) : 0;
    WITH_STACK_ROOM(write_refusal, size, id);
    errno = saved_errno;
}

/* Pages are touched after their block is seen, so the kernel is asked when the peak is over. */
static void read_resident(void)
{
    static const char label[] = "\nVmHWM:";
    static char text[1 << 13]; /* a long list of groups comes first */
    const char *found =
        kernel_read_text(PROC_SELF "status", text, sizeof text) ? strstr(text, label) : NULL;

    if (found)
        record->peak.resident = strtoll(found + strlen(label), NULL, 10) * 1024;
}

static void follow_peak(bool is_last)
{
    if (!lock_enter(&lock, &holds_lock))
        return;

    const int64_t bytes = record->peak.bytes;
    const bool was_over = peak.is_over;

    record->peak.watched_until = kernel_nanoseconds();
    if (!was_over)
        record->peak.until = record->peak.watched_until;
    peak.is_over |= level_now() < bytes - bytes / FALL_DIVISOR;
    if (is_last || peak.is_over != was_over)
        read_resident();
    lock_leave(&lock, &holds_lock);
}

bool peak_outdoes_family(void)
{
    const int64_t highest = family ? LOAD(family->highest_peak) : 0;

    return level_now() - peak.inherited > highest + highest / FALL_DIVISOR + LEAST_RISE;
}

void peak_tick(void)
{
    if (!record)
        return;
    record->peak.inherited = peak.inherited;
    STORE(peak.is_watching, true);
    weigh_mappings(0, UINTPTR_MAX, &peak.next_weighing, TICK_PATIENCE);
    look();
    follow_peak(false);
}

void peak_finish(void)
{
    const int saved_errno = errno;

    /* A child of vfork() has its parent's variables. */
    if (LOAD(peak.is_watching) && record->pid == getpid())
        follow_peak(true);
    errno = saved_errno;
}

void peak_after_fork(void)
{
    memset(&peak, 0, sizeof peak);
    peak.inherited = settings.tick_every ? level_now() : 0;
    lock_release(&lock);
}
