#include "tracker/looks/schedule.h"

#include "tracker/looks/request.h"
#include "tracker/looks/rises.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"
#include "tracker/stacks/scripts.h"

#include <string.h>

enum { FIRST_WINDOW = 4, FIRST_LOOK = 8 };

/*
 * In a loop of unknown length, looks may take a share of its time, and so many nanoseconds beyond
 * that. The first iterations must not use those up.
 */
enum { TIME_DIVISOR = 4, EARLY_ITERATIONS = 256 };
enum { EARLY_ALLOWANCE = 100000000, ALLOWANCE = 500000000, ALLOWANCE_FOR_NEWS = 1000000000 };

/* The clock measures a whole job, and every one rises for its first so many nanoseconds. */
enum { CLOCK_START_UP = 250000000 };

/* A heap that has gained this much is looked at early, since later it may be too large. */
enum { LARGE_GAIN = 32 << 20 };

/* One that gained this much, and has stopped, may be a cache that has filled. */
enum { NOTABLE_GAIN = 256 << 10, WARM_UP_ITERATIONS = 64 };

static int64_t process_started_at, time_taken;

static struct {
    int64_t window_end, last_look;
    struct sample after_imports; /* of the heap */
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

    record->peak.is_paused = true;
    const enum look_outcome outcome = request_look(iteration);
    record->peak.is_paused = false;

    STORE(time_taken, time_taken + kernel_nanoseconds() - start);
    rises_note_look();
    loop.last_look = iteration;
    loop.has_given_up = outcome != LOOK_DONE && outcome != LOOK_DISTURBED;
}

/* A follower takes its ticks in the middle of an allocation, and must not be stopped unasked. */
static bool can_look(int64_t iteration)
{
    return settings.looks && !record->lineage.leader && !loop.has_given_up &&
           iteration > loop.last_look;
}

static bool has_known_length(int64_t iteration)
{
    return record->began && iteration <= settings.iterations;
}

static bool has_time(int64_t iteration, int64_t allowance)
{
    if (settings.tick_every && (gain() < NOTABLE_GAIN || record->clock.last.value < CLOCK_START_UP))
        return false;
    return time_taken <= record->clock.last.value / TIME_DIVISOR +
                             (iteration < EARLY_ITERATIONS ? EARLY_ALLOWANCE : allowance);
}

static bool is_due(int64_t iteration)
{
    if (!has_known_length(iteration))
        return iteration >= FIRST_LOOK && has_time(iteration, ALLOWANCE);
    if (iteration < settings.iterations / 2)
        return gain() >= LARGE_GAIN && loop.last_look == 0;
    return gain() >= LARGE_GAIN || kernel_nanoseconds() - process_started_at >= settings.look_after;
}

/* A look at what Python has imported is slow, and finds nothing. So its window stays open. */
static bool waits_after_imports(int64_t iteration)
{
    if (scripts_are_starting())
        loop.after_imports = (struct sample){iteration, heap()->last.value};

    const int64_t imported_at = loop.after_imports.iteration;
    return iteration < 2 * imported_at &&
           (iteration < imported_at + imported_at / 4 ||
            heap()->last.value - loop.after_imports.value < NOTABLE_GAIN);
}

void looks_consider(int64_t iteration)
{
    if (!can_look(iteration) || waits_after_imports(iteration))
        return;
    /* A loop that has been looked at has moved on to other work, and may end before the window. */
    if (iteration < loop.window_end) {
        if (!has_known_length(iteration) && loop.last_look > 0 && rises_have_news() &&
            has_time(iteration, ALLOWANCE_FOR_NEWS))
            look(iteration);
        return;
    }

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
    if (can_look(iteration) && iteration - iteration / 8 > loop.last_look &&
        (loop.has_risen || loop.last_look > 0 || rises_go_on(heap())))
        look(iteration);
}
