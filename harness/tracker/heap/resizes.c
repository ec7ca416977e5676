#include "tracker/heap/resizes.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_NANOSECONDS = 200000, MOST_PAUSES = 10000 };

bool resizes_are_paused;

static void sleep_briefly(void)
{
    const int saved_errno = errno;

    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    errno = saved_errno;
}

SLOW_PATH void resizes_wait(struct counters *counters)
{
    do {
        STORE(counters->is_resizing, false);
        while (LOAD(resizes_are_paused))
            sleep_briefly();
        __atomic_store_n(&counters->is_resizing, true, __ATOMIC_SEQ_CST);
    } while (__atomic_load_n(&resizes_are_paused, __ATOMIC_SEQ_CST));
}

static bool any_is_resizing(void)
{
    for (const struct counters *counters = counters_all(); counters; counters = counters->next)
        if (LOAD(counters->is_resizing))
            return true;
    return false;
}

bool resizes_pause(void)
{
    __atomic_store_n(&resizes_are_paused, true, __ATOMIC_SEQ_CST);
    for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
        /* First, so that other threads' stores arrive. That spares realloc() a fence. */
        sleep_briefly();
        if (!any_is_resizing())
            return true;
    }
    return false;
}

void resizes_resume(void)
{
    STORE(resizes_are_paused, false);
}

void resizes_after_fork(void)
{
    for (struct counters *counters = counters_all(); counters; counters = counters->next)
        counters->is_resizing = false;
    resizes_resume();
}
