#include "tracker/stacks/loader_lock.h"

#include "tracker/tracker.h"

static THREAD_LOCAL bool inside;
static unsigned threads_inside;
static bool may_be_stuck;

bool loader_lock_enter(void)
{
    if (inside || may_be_stuck)
        return false;
    inside = true;
    __atomic_add_fetch(&threads_inside, 1, __ATOMIC_SEQ_CST);
    return true;
}

void loader_lock_leave(void)
{
    __atomic_sub_fetch(&threads_inside, 1, __ATOMIC_SEQ_CST);
    inside = false;
}

void loader_lock_after_fork(void)
{
    may_be_stuck |= threads_inside > 0;
}
