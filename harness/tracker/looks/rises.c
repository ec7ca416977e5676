#include "tracker/looks/rises.h"

#include "tracker/runtime/own_memory.h"
#include "tracker/stacks/stack_table.h"

enum { CHUNK_BITS = 10, CHUNKS = MAX_STACKS >> CHUNK_BITS };
enum { STEADY_RATIO = 4, ENOUGH_STEPS = 3, FLOORS = 8 };

/* One stack's level in the latest window in which it changed, counted from that window's start. */
struct trend {
    int64_t net, high, setback;
    uint32_t window;  /* 0 if it never has */
    uint16_t steps;   /* to a new high */
    bool rose_before; /* in the window before that one */
    bool is_known;    /* it was rising at some look */
};

static struct trend *trends[CHUNKS];
uint64_t rises_changed_stacks[MAX_STACKS / 64];
static uint32_t window = 1, rising_stacks;
static bool has_news;

void rises_reset(void)
{
    for (size_t i = 0; i < CHUNKS; i++) {
        if (trends[i]) {
            memset(trends[i], 0, sizeof **trends << CHUNK_BITS);
            memset(&rises_changed_stacks[(i << CHUNK_BITS) / 64], 0, (1 << CHUNK_BITS) / 8);
        }
    }
    has_news = false;
    window = 1;
    rising_stacks = 0;
}

static bool rose(const struct trend *trend)
{
    return trend->net > STEADY_RATIO * trend->setback;
}

/* A table that doubles takes one step in each window. */
static bool keeps_rising(const struct trend *trend)
{
    return rose(trend) && (trend->steps >= ENOUGH_STEPS || trend->rose_before);
}

void rises_note(uint32_t stack, int64_t change)
{
    struct trend **chunk = &trends[stack >> CHUNK_BITS];

    if (!own_memory_allocate_once((void **)chunk, sizeof **chunk << CHUNK_BITS))
        return;

    rises_changed_stacks[stack / 64] |= UINT64_C(1) << stack % 64;

    struct trend *trend = *chunk + stack % (1 << CHUNK_BITS);
    if (trend->window == window)
        rising_stacks -= keeps_rising(trend);
    else
        *trend = (struct trend){.window = window,
                                .is_known = trend->is_known,
                                .rose_before = trend->window + 1 == window && rose(trend)};

    trend->net += change;
    if (trend->net > trend->high) {
        trend->high = trend->net;
        trend->steps += trend->steps < ENOUGH_STEPS;
    } else if (trend->high - trend->net > trend->setback) {
        trend->setback = trend->high - trend->net;
    }
    rising_stacks += keeps_rising(trend);
    has_news |= keeps_rising(trend) && !trend->is_known;
}

bool rises_have_news(void)
{
    return has_news;
}

void rises_note_look(void)
{
    for (size_t i = 0; i < CHUNKS; i++)
        for (size_t j = 0; trends[i] && j < 1 << CHUNK_BITS; j++)
            if (keeps_rising(&trends[i][j]))
                trends[i][j].is_known = true;
    has_news = false;
}

bool rises_has_changed(uint32_t stack)
{
    return stack < MAX_STACKS && rises_changed_stacks[stack / 64] >> stack % 64 & 1;
}

/* For growth under the noise of its own stacks. Noise alone does this once in 40,320 times. */
static bool floors_rise(const struct sketch *heap)
{
    const int64_t end = heap->last.iteration, start = end / 4;
    int64_t previous = INT64_MIN;
    uint32_t i = 0;

    while (i < heap->count && heap->points[i].iteration <= start)
        i++;
    for (int part = 1; part <= FLOORS; part++) {
        const int64_t part_end = start + (end - start) * part / FLOORS;
        int64_t floor = INT64_MAX;

        for (; i < heap->count && heap->points[i].iteration <= part_end; i++)
            floor = heap->points[i].value < floor ? heap->points[i].value : floor;
        if (floor <= previous || floor == INT64_MAX)
            return false;
        previous = floor;
    }
    return true;
}

bool rises_go_on(const struct sketch *heap)
{
    return rising_stacks > 0 || floors_rise(heap);
}

void rises_close_window(void)
{
    window++;
    rising_stacks = 0;
}
