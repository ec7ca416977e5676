#include "tracker/garbage/schedule.h"

#include "tracker/garbage/collector.h"
#include "tracker/garbage/cpython.h"
#include "tracker/heap/heap.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/stacks/scripts.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Of the process's age. The rest of a tenth is kept for the collections that a verdict needs. */
enum { USUAL_SHARE = 90, WHOLE_SHARE = 100, SHARES = 1000 }; /* a program may trap floating point */

/* Between surveys too, if the loop has run for so many times as long as a tidy takes. */
enum { LEISURE = 50 };

enum { WALKS_PER_COLLECTION = 10 };
enum { LEAST_GAIN_TO_THAW = 16 << 10, COLLECTIONS_TO_SETTLE = 2 };
enum { NOTABLE_GARBAGE = 1 << 20, FIRST_LULL = 32, LARGEST_PILE = 1 << 30 };
enum { PATIENCE = 4 }; /* ticks that a request may wait for Python */

struct account {
    int64_t spent, next_cost; /* nanoseconds of CPU time */
};

bool garbage_is_watched;

/* Keeps a request from an interpreter that is going away. */
static struct lock request_lock;
static bool python_exits;

static struct {
    int64_t started_at, leisure_at;
    struct account recent, all;

    int64_t iteration, marked;     /* the latest tick, and the latest that Python itself made */
    int64_t asked_main, asked_any; /* the ticks of the requests that wait; else 0 */
    int64_t unreached_at;          /* the latest by which one had waited for half the loop */

    /* Frozen objects can become garbage too, which only a thaw tells from growth. */
    int since_thaw;
    int64_t settled_level, next_thaw;
    bool wants_thaw, has_thawed, is_unweighed, has_named;
} state;

/* A stretch of the loop without our collections. */
static struct {
    int64_t end;  /* 0 outside one */
    int64_t next; /* the earliest start */
    int64_t level, largest_before;
    bool is_ending;
} lull;

static int64_t cpu_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool fits(int64_t time, int share)
{
    return time <= (kernel_nanoseconds() - state.started_at) / SHARES * share;
}

static bool can_afford(const struct account *account, int share)
{
    return fits(state.recent.spent + state.all.spent + account->next_cost, share);
}

static bool is_within_its_half(const struct account *account)
{
    return fits(account->spent + account->next_cost, USUAL_SHARE / 2);
}

static void charge(struct account *account, int64_t since)
{
    account->next_cost = cpu_time() - since;
    account->spent += account->next_cost;
}

static void weigh(int64_t bytes)
{
    if (!record || record->iterations == 0 || bytes <= 0 || state.is_unweighed)
        return;
    record->garbage.freed += bytes;
    if (bytes > record->garbage.largest)
        record->garbage.largest = bytes;
}

static void stop_requests(void)
{
    lock_acquire(&request_lock);
    python_exits = true;
    lock_release(&request_lock);
}

static void collect_recent(void)
{
    if (record && record->garbage.freed >= NOTABLE_GARBAGE && !state.has_named) {
        char classes[sizeof record->garbage.classes] = "";

        state.has_named = true;
        collector_collect_and_name(classes, sizeof classes);
        if (record)
            memcpy(record->garbage.classes, classes, sizeof classes);
    } else {
        collector_collect_recent();
    }
}

/* Above the level that the heap settled at after the last thaw. */
static int64_t gain(void)
{
    return state.since_thaw > COLLECTIONS_TO_SETTLE ? counters_live_bytes() - state.settled_level
                                                    : 0;
}

static bool can_thaw(int share)
{
    if (state.all.next_cost == 0) {
        const int64_t start = cpu_time();

        collector_walk_frozen();
        charge(&state.all, start);
        state.all.next_cost = state.all.next_cost * WALKS_PER_COLLECTION + state.recent.next_cost;
    }
    return can_afford(&state.all, share) && is_within_its_half(&state.all);
}

/* Where that frees little, the growth is real, and the next thaw can wait. */
static void thaw(void)
{
    const int64_t start = cpu_time(), gained = gain();

    state.is_unweighed = !state.has_thawed; /* it also frees what was left before the loop */
    collector_collect_all();
    collector_clear_caches();
    state.is_unweighed = false;
    state.has_thawed = true;
    state.next_thaw = gain() > gained / 2 ? state.iteration + state.iteration / 2 : 0;
    state.since_thaw = 0;
    charge(&state.all, start);
    state.recent.next_cost = 0;
}

/* An answer that comes as the loop ends does not make up for those that never came. */
static void note_state(enum garbage_state now)
{
    if (now == GARBAGE_UNREACHED)
        state.unreached_at = state.iteration;
    if (record)
        record->garbage.state = state.iteration < 2 * state.unreached_at ? GARBAGE_UNREACHED : now;
}

static void end_lull(void)
{
    lull.is_ending = false;
    STORE(lull.end, 0);
}

static void tidy(int share)
{
    static const struct collector_listener listener = {weigh, stop_requests};

    state.leisure_at = INT64_MAX;
    if (!lull.is_ending &&
        (!can_afford(&state.recent, share) ||
         (state.wants_thaw && share < WHOLE_SHARE && !is_within_its_half(&state.recent))))
        return;

    const int64_t start = cpu_time();
    if (!collector_is_ready(&listener))
        return;

    const bool is_enabled = collector_is_enabled();
    if (is_enabled)
        collect_recent();
    collector_clear_caches();
    charge(&state.recent, start);
    state.leisure_at = kernel_nanoseconds() + LEISURE * state.recent.next_cost;
    note_state(is_enabled ? GARBAGE_COLLECTED : GARBAGE_COLLECTOR_OFF);

    if (++state.since_thaw == COLLECTIONS_TO_SETTLE)
        state.settled_level = counters_live_bytes();
    state.wants_thaw =
        is_enabled && gain() > LEAST_GAIN_TO_THAW && state.iteration >= state.next_thaw;
    if (state.wants_thaw && can_thaw(share)) {
        thaw();
        state.wants_thaw = false;
    }
    if (lull.is_ending)
        end_lull();
}

static void tidy_for(int64_t iteration)
{
    const int saved_errno = errno;

    if (!LOAD(lull.end) || lull.is_ending)
        tidy(iteration == settings.iterations ? WHOLE_SHARE : USUAL_SHARE);
    errno = saved_errno;
}

static int answer_in_main_thread(void *unused)
{
    (void)unused;
    tidy_for(state.iteration + 1);
    STORE(state.asked_main, 0);
    return 0;
}

static int answer_in_any_thread(void *unused)
{
    (void)unused;
    tidy_for(state.iteration + 1);
    STORE(state.asked_any, 0);
    return 0;
}

/* Such a thread's loop goes on while the main thread waits for it, and answers nothing. */
static bool is_other_python_thread(void)
{
    return py.PyGILState_GetThisThreadState() && syscall(SYS_gettid) != getpid();
}

static void request(int64_t iteration)
{
    const int64_t asked = LOAD(state.asked_main);

    if (!asked) {
        STORE(state.asked_main, iteration);
        if (py.Py_AddPendingCall(answer_in_main_thread, NULL) != 0)
            STORE(state.asked_main, 0);
    } else if (iteration - asked >= PATIENCE && !LOAD(state.asked_any)) {
        STORE(state.asked_any, iteration);
        if (!is_other_python_thread() || !cpython_call_in_any_thread(answer_in_any_thread)) {
            STORE(state.asked_any, 0);
            if (asked < iteration / 2)
                note_state(GARBAGE_UNREACHED);
        }
    }
}

/*
 * Our collections hide how much garbage the program would pile up, which its user may be hunting.
 * So where there is much, there is a lull in them: in the second quarter of a loop of known length,
 * and else for a fifth of the loop so far, for as long as each lull finds more.
 */
static void consider_lull(int64_t iteration)
{
    const bool knows_length = record->began && iteration <= settings.iterations;
    const int64_t length = (knows_length ? settings.iterations : iteration) / 4;

    if (iteration < lull.next || iteration < length || (knows_length && iteration > 2 * length) ||
        record->garbage.freed / iteration * length < GARBAGE_WORTH_TELLING ||
        record->garbage.largest < lull.largest_before + lull.largest_before / 4)
        return;
    lull.next = 3 * iteration;
    lull.level = counters_live_bytes();
    lull.largest_before = record->garbage.largest;
    STORE(lull.end, iteration + length);
}

static bool lull_must_end(int64_t iteration)
{
    const int64_t most = settings.max_growth ? settings.max_growth / 2 : LARGEST_PILE;

    return iteration >= lull.end || counters_live_bytes() - lull.level > most ||
           (settings.max_time && kernel_nanoseconds() - state.started_at > settings.max_time);
}

static bool is_due(int64_t iteration, int64_t next_survey)
{
    if (!LOAD(lull.end))
        return iteration >= next_survey || kernel_nanoseconds() >= state.leisure_at;
    if (!lull.is_ending && lull_must_end(iteration)) {
        lull.is_ending = true;
        lull.end = iteration;
    }
    return lull.is_ending;
}

void garbage_before_mark(int64_t iteration, int64_t next_survey)
{
    if (!cpython_thread_holds_gil())
        return;
    state.marked = iteration;
    if (is_due(iteration, next_survey))
        tidy_for(iteration);
}

void garbage_after_tick(int64_t iteration, int64_t next_survey)
{
    const int64_t step = iteration - state.iteration; /* a worker, or the clock, may miss ticks */
    const int saved_errno = errno;

    state.iteration = iteration;
    if (!LOAD(lull.end) && record->garbage.freed >= NOTABLE_GARBAGE)
        consider_lull(iteration);
    if (state.marked != iteration && !scripts_are_starting() &&
        is_due(iteration + step, next_survey) && lock_try(&request_lock)) {
        if (!python_exits && py.Py_IsInitialized())
            request(iteration);
        lock_release(&request_lock);
    }
    errno = saved_errno;
}

bool garbage_is_left_alone(int64_t iteration)
{
    const int64_t end = LOAD(lull.end);

    if (end && lull.is_ending && iteration > end + end / 8 + PATIENCE)
        end_lull();
    return LOAD(lull.end) != 0;
}

void garbage_reset(void)
{
    memset(&state, 0, sizeof state);
    memset(&lull, 0, sizeof lull);
    state.started_at = kernel_nanoseconds();
    lull.next = FIRST_LULL;
    lock_release(&request_lock);
}

void garbage_start(void)
{
    garbage_is_watched = cpython_find();
    garbage_reset();
}
