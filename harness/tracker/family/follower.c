#include "tracker/family/follower.h"

#include "support/text.h"
#include "tracker/family/family.h"
#include "tracker/heap/heap.h"
#include "tracker/libraries/libraries.h"
#include "tracker/output/record_writer.h"
#include "tracker/ticks/marks.h"
#include "tracker/unwind/modules.h"

#include <errno.h>

/*
 * A child gets a record once it has lived for so many ticks, and for this share of those before it.
 * So one that is started in each iteration costs nothing, and recycled workers leave few records.
 */
enum { LEAST_AGE = 2, AGE_DIVISOR = 8 };

/* Under --tick-on, for one that has made a few calls of its own and may make more. */
enum { AGE_AFTER_OWN_TICKS = 64 };

struct follower_watch follower_watch;
static struct lock lock;

static struct {
    struct leader *leader;
    int leader_pid;
    int64_t joined_at; /* a tick of the leader's */
    bool is_recording;
} self;

static void watch(const int64_t *news, int64_t seen)
{
    follower_watch.seen = seen;
    STORE(follower_watch.news, news);
}

void follower_start(void)
{
    memset(&self, 0, sizeof self);
    lock_release(&lock);
    /* Under the clock each process has ticks of its own. */
    watch(family && !settings.tick_every && !settings.is_command ? &family->leader_changes : NULL,
          0);
}

void follower_stop(void)
{
    STORE(follower_watch.news, NULL);
}

void follower_finish(void)
{
    if (!family_knows_process())
        return;
    follower_stop();
    if (self.is_recording && LOAD(self.leader->pid) == self.leader_pid)
        record->lineage.left_at = LOAD(self.leader->tick);
}

void follower_ask_to_stop(enum record_state why)
{
    if (LOAD(self.leader->pid) == self.leader_pid)
        STORE(self.leader->stop, why);
}

static void seek_leader(void)
{
    follower_watch.seen = LOAD(family->leader_changes);
    self.leader = family_find_leader();
    if (self.leader) {
        self.leader_pid = LOAD(self.leader->pid);
        self.joined_at = LOAD(self.leader->tick);
        watch(&self.leader->tick, self.joined_at);
    }
}

static bool is_old_enough(int64_t tick)
{
    const int64_t least = record && record->iterations > 0 ? AGE_AFTER_OWN_TICKS : LEAST_AGE;
    return tick - self.joined_at >= least + self.joined_at / AGE_DIVISOR;
}

static void start_record(int64_t tick)
{
    self.is_recording =
        __atomic_add_fetch(&family->followers, 1, __ATOMIC_RELAXED) <= FAMILY_MAX_FOLLOWERS &&
        marks_follow(self.leader_pid, self.leader->rank, tick);
    if (!self.is_recording)
        follower_stop();
    if (!record && record_has_changed_user())
        __atomic_add_fetch(&family->other_users, 1, __ATOMIC_RELAXED);
}

/* The loader and libc allocate in the middle of dlopen() and dlerror(). */
static bool may_use_loader(const void *allocating)
{
    struct module module;

    return allocating && module_describe((uintptr_t)allocating, &module) &&
           !text_starts_with(basename(module.path), "libc.so") &&
           !text_starts_with(basename(module.path), "ld");
}

static void take_tick(const void *allocating)
{
    const int64_t tick = LOAD(self.leader->tick);

    follower_watch.seen = tick;
    if (tick == 0 || LOAD(self.leader->pid) != self.leader_pid) {
        if (!self.is_recording) /* it may yet follow another */
            self.leader = NULL;
        watch(self.is_recording ? NULL : &family->leader_changes, 0);
        return;
    }
    if (!self.is_recording && is_old_enough(tick))
        start_record(tick);
    if (self.is_recording && marks_tick_with_leader(tick) && may_use_loader(allocating))
        libraries_note();
}

SLOW_PATH void follower_catch_up(const void *allocating)
{
    const struct stack_accounts *accounts = counters_accounts();
    const int saved_errno = errno;

    if (heap_pause_depth || (accounts && accounts->busy) || !family_knows_process() ||
        !lock_try(&lock))
        return;
    heap_pause();
    if (follower_has_news() && self.leader)
        take_tick(allocating);
    else if (follower_has_news())
        seek_leader();
    heap_resume();
    lock_release(&lock);
    errno = saved_errno;
}
