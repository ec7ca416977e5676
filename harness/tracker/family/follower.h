/*
 * A process that makes no ticks takes those of its nearest ancestor that does. Nothing wakes it for
 * that: it looks each time that it is about to hold more, and until then nothing has grown.
 */
#ifndef MEMSLOPE_FOLLOWER_H
#define MEMSLOPE_FOLLOWER_H

#include "record/record.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/tracker.h"

extern INTERNAL struct follower_watch {
    const int64_t *news; /* in the family's file; NULL if the process will never follow */
    int64_t seen;
} follower_watch;

static ALWAYS_INLINE bool follower_has_news(void)
{
    const int64_t *news = LOAD(follower_watch.news);
    return news && LOAD(*news) != follower_watch.seen;
}

/* `allocating` is the code that has called the allocator, or NULL if that is not where we are. */
void follower_catch_up(const void *allocating);

/* Before a mapping, a descriptor or a thread is made. */
static ALWAYS_INLINE void follower_look(void)
{
    if (UNLIKELY(follower_has_news()))
        WITH_STACK_ROOM(follower_catch_up, NULL);
}

/* When the process starts, and in a forked child. */
void follower_start(void);

/* It has a loop of its own. */
void follower_stop(void);

/* When the process starts to exit. */
void follower_finish(void);

/* Has the leader stop its loop: a worker that ended itself would leave its parent waiting. */
void follower_ask_to_stop(enum record_state why);

#endif
