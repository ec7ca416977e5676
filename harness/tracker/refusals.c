#include "tracker/refusals.h"

#include "tracker/tracker.h"

#include <errno.h>

static size_t least_memory = SIZE_MAX;
static bool thread_refused;

void refusals_note_memory(int error, size_t bytes)
{
    if (error == ENOMEM && bytes > 0 && bytes < LOAD(least_memory))
        STORE(least_memory, bytes);
}

void refusals_note_thread(void)
{
    STORE(thread_refused, true);
}

size_t refusals_least_memory(void)
{
    return LOAD(least_memory);
}

bool refusals_take_thread(void)
{
    return __atomic_exchange_n(&thread_refused, false, __ATOMIC_RELAXED);
}

void refusals_start_loop(void)
{
    STORE(least_memory, SIZE_MAX);
}
