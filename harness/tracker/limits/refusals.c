#include "tracker/limits/refusals.h"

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

size_t refusals_take_memory(void)
{
    return __atomic_exchange_n(&least_memory, SIZE_MAX, __ATOMIC_RELAXED);
}

bool refusals_take_thread(void)
{
    return __atomic_exchange_n(&thread_refused, false, __ATOMIC_RELAXED);
}
