#include "tracker/looks/schedule.h"

#include "tracker/looks/request.h"
#include "tracker/looks/rises.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"

#include <string.h>

enum { FIRST_WINDOW = 4, FIRST_LOOK = 8 };

/* In a loop of unknown length, looks take this long, and this share of its time beyond that. */
enum { FREE_NANOSECONDS = 100000000, TIME_DIVISOR = 4 };

/* A heap that has gained this much is looked at early, since later it may be too large. */
enum { LARGE_GAIN = 32 << 20 };

/* One that gained this much, and has stopped, may be a cache that has filled. */
enum { NOTABLE_GAIN = 256 << 10, WARM_UP_ITERATIONS = 64 };

static int64_t process_started_at, time_taken;

static struct {
    int64_t window_end, last_look;
    bool has_risen, has_given_up;
} loop;

void looks_start(void)
{
    process_started_at = kernel_nanoseconds();
}

/* Windows end at the planned count, and at its halves and doubles. */
static int64_t window_end_after(int64_t iteration)
{
    int64_t end = settings.iterations > 0 ? settings.iterations : FIRST_WINDOW;

    while (end / 2 > iteration && end / 2 >= FIRST_WINDOW)
        end /= 2;
    while (end <= iteration)
        end *= 2;
    return end;
}

void looks_start_loop(void)
{
    rises_reset();
    memset(&loop, 0, sizeof loop);
    loop.window_end = window_end_after(0);
}

int64_t looks_time_taken(void)
{
    return LOAD(time_taken);
}

static const struct sketch *heap(void)
{
    return &record->series[METRIC_HEAP].sketch;
}

static int64_t gain(void)
{
    return heap()->last.value - heap()->first.value;
}

static void look(int64_t iteration)
{
    const int64_t start = kernel_nanoseconds();
    const enum look_outcome outcome = request_look(iteration);

    STORE(time_taken, time_taken + kernel_nanoseconds() - start);
    loop.last_look = iteration;
    loop.has_given_up = outcome != LOOK_DONE && outcome != LOOK_DISTURBED;
}

/* A follower takes its ticks in the middle of an allocation, and must not be stopped unasked. */
static bool can_look(int64_t iteration)
{
    return settings.looks && !record->lineage.leader && !loop.has_given_up &&
           iteration > loop.last_look;
}

static bool is_due(int64_t iteration)
{
    if (!record->began || iteration > settings.iterations)
        return iteration >= FIRST_LOOK &&
               time_taken <= FREE_NANOSECONDS + record->clock.last.value / TIME_DIVISOR;
    if (iteration < settings.iterations / 2)
        return gain() >= LARGE_GAIN && loop.last_look == 0;
    return gain() >= LARGE_GAIN || kernel_nanoseconds() - process_started_at >= settings.look_after;
}

void looks_consider(int64_t iteration)
{
    if (iteration < loop.window_end || !can_look(iteration))
        return;

    const bool rises = rises_go_on(heap());
    const bool is_last = record->began && iteration == settings.iterations;
    const bool has_filled = loop.has_risen && gain() >= NOTABLE_GAIN;

    if ((rises || (is_last && (loop.last_look > 0 || has_filled))) && is_due(iteration))
        look(iteration);
    loop.has_risen |= rises && iteration > WARM_UP_ITERATIONS;
    loop.window_end = window_end_after(iteration);
    rises_close_window();
}

void looks_consider_last(int64_t iteration)
{
    /* Two looks that are close together differ by little but noise. */
    if (can_look(iteration) && iteration - iteration / 8 > loop.last_look &&
        (loop.has_risen || loop.last_look > 0 || rises_go_on(heap())))
        look(iteration);
}
