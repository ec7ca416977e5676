/*
 * While realloc() moves a block, the shadow map has neither place, and a look would take all that
 * the block points to for lost. So a look waits for those calls to end, and new ones wait for it.
 */
#ifndef MEMSLOPE_RESIZES_H
#define MEMSLOPE_RESIZES_H

#include "tracker/heap/counters.h"

extern INTERNAL bool resizes_are_paused;

void resizes_wait(struct counters *counters);

/* The counters are the calling thread's, and may be NULL. */
static ALWAYS_INLINE void resizes_enter(struct counters *counters)
{
    if (UNLIKELY(!counters))
        return;
    STORE(counters->is_resizing, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (UNLIKELY(LOAD(resizes_are_paused)))
        resizes_wait(counters);
}

static ALWAYS_INLINE void resizes_leave(struct counters *counters)
{
    if (LIKELY(counters))
        STORE(counters->is_resizing, false);
}

/* False if one does not end. Either way, the caller then resumes them. */
bool resizes_pause(void);
void resizes_resume(void);

void resizes_after_fork(void);

#endif
