#include "tracker/ticks/marks.h"

#include "tracker/family/family.h"
#include "tracker/garbage/schedule.h"
#include "tracker/heap/heap.h"
#include "tracker/libraries/libraries.h"
#include "tracker/libraries/probe_host.h"
#include "tracker/limits/guard.h"
#include "tracker/limits/pressure.h"
#include "tracker/limits/refusals.h"
#include "tracker/looks/schedule.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/sampling/breakdown.h"
#include "tracker/sampling/footprint.h"
#include "tracker/sampling/meters.h"
#include "tracker/sampling/phases.h"
#include "tracker/ticks/tallies.h"
#include "tracker/watch/watch.h"

#include <errno.h>
#include <unistd.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SINGLE_THREADED __libc_single_threaded
#else
#define SINGLE_THREADED false
#endif

enum { TICKS_PER_CLOCK_READ = 32 };

/* Followers are shown every tick at first, and then a few in each bucket of their series. */
enum { TICKS_ALL_SHOWN = 4 * SKETCH_BUCKETS };

/* Under --tick-on, a worker that makes fewer calls than this is measured by its leader's. */
enum { CALLS_OF_A_LOOP = 16 };

/* Memory that leaps by this much and this share is surveyed at once: the end may be near. */
enum { LEAP_BYTES = 16 << 20, LEAP_DIVISOR = 8 };

static struct lock lock;
static THREAD_LOCAL bool inside_mark; /* a signal handler's mark must not wait for its own thread */

static struct {
    bool is_refused; /* the process cannot be measured, and has no record */
    bool started;
    int leader; /* the process whose ticks this one follows, or 0 */
    int64_t ignored_calls;
    int64_t next_shown, next_survey, heap_leap;
    int64_t mapped, mapped_leap; /* roughly: as the wrappers have seen it since the start */
    int64_t clock_origin;        /* moves on by the time that surveys take */
} loop;

static void leave_mark(void)
{
    lock_release(&lock);
    inside_mark = false;
}

static void start_record(void)
{
    heap_pause();
    if (!loop.is_refused && record_open(loop.leader)) {
        meters_reset();
        phases_reset();
        breakdown_reset();
        watch_reset();
        probes_reset();
        stack_writer_open();
    }
    loop.is_refused = !record;
    heap_resume();
}

static SLOW_PATH bool open_record(void)
{
    int saved_errno = errno;

    if (loop.is_refused)
        return false;
    record_release_fault();
    loop.is_refused = !heap_can_be_counted();
    start_record();

    lock_release(&lock);
    libraries_note();
    probes_survey();
    lock_acquire(&lock);
    errno = saved_errno;
    return record != NULL;
}

static ALWAYS_INLINE bool lock_marks(void)
{
    if (UNLIKELY(inside_mark))
        return false;
    inside_mark = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (SINGLE_THREADED)
        lock.held = true; /* a bus lock would be a third of a tick */
    else
        lock_acquire(&lock);
    return true;
}

/* True if the caller is to do its work and then call leave_mark(). */
static ALWAYS_INLINE bool enter_mark(void)
{
    if (!lock_marks())
        return false;
    if (LIKELY(record) || open_record())
        return true;
    leave_mark();
    return false;
}

static SLOW_PATH void survey_probes(void)
{
    lock_release(&lock);
    probes_survey();
    lock_acquire(&lock);
}

static ALWAYS_INLINE void read_probes(void)
{
    if (LOAD(probes_active))
        probes_read();
    if (UNLIKELY(watch_count) && !loop.leader)
        watch_read();
}

static int64_t leap_from(int64_t level)
{
    return level + level / LEAP_DIVISOR + LEAP_BYTES;
}

void marks_note_mapping(int64_t change)
{
    const int64_t mapped = LOAD(loop.mapped) + change;

    STORE(loop.mapped, mapped > 0 ? mapped : 0);
    if (mapped > LOAD(loop.mapped_leap)) {
        STORE(loop.mapped_leap, leap_from(mapped));
        STORE(loop.next_survey, 0);
    }
}

static void start_loop(void)
{
    loop.mapped = 0;
    loop.mapped_leap = leap_from(0);
    loop.started = true;
    loop.next_survey = 1;
    refusals_take_memory(); /* what came before is not the loop's doing */
    stack_writer_start_loop();
    looks_start_loop();
    loop.clock_origin = kernel_nanoseconds();
}

/* Its series cannot change from one process's ticks to another's. */
static void end_record(void)
{
    record_finish(RECORD_EXITED, 0);
    memset(&loop, 0, sizeof loop);
}

static SLOW_PATH void stop_following(void)
{
    follower_stop();
    if (!lock_marks())
        return;
    if (loop.leader) {
        end_record();
        open_record();
    }
    leave_mark();
}

NO_INLINE long marks_begin(long iterations)
{
    int saved_errno = errno;

    stop_following();
    if (enter_mark()) {
        survey_probes();
        if (!loop.started) {
            read_probes();
            struct kernel_metrics kernel = kernel_metrics_read();
            meters_read_kernel(&kernel);
            breakdown_save(0, &kernel);
            meters_read_heap();
            for (size_t i = 0; i < record->series_count; i++)
                meter_sample(&meters[i], 0);
            record->began = true;
            record->own_count = iterations;
            start_loop();
        }
        record->asked_count = true;
        leave_mark();
    }
    errno = saved_errno;
    return settings.iterations > 0 ? (long)settings.iterations : iterations;
}

static SLOW_PATH void survey_at_tick(int64_t iteration)
{
    int saved_errno = errno;

    if (!loop.started)
        start_loop();
    int64_t elapsed = kernel_nanoseconds() - loop.clock_origin;
    stack_writer_checkpoint(iteration, iteration == settings.iterations);
    struct kernel_metrics kernel = kernel_metrics_read();

    meters_read_kernel(&kernel);
    FOR_EACH_SURVEYED_METER (meter)
        meter_sample(meter, iteration);
    breakdown_save(iteration, &kernel);
    footprint_note(iteration, &kernel);
    if (settings.tick_every)
        tallies_note(iteration);
    sketch_add(&record->clock, iteration, elapsed);
    record->lineage.seen_at = loop.clock_origin + elapsed;
    phases_note_tick(true);
    if (heap_lost_count())
        record_fault_of_memory();
    if (kernel.error && !kernel_metrics_lacked_descriptors(&kernel))
        record_fault("the program cannot read /proc (%s), as after chroot(), so its "
                     "mappings and descriptors cannot be counted",
                     strerror(kernel.error));
    pressure_note(iteration, &kernel);
    guard_check_survey(iteration);
    looks_consider(iteration);
    loop.next_survey = kernel_metrics_next_tick(iteration, settings.iterations);
    loop.heap_leap = leap_from(record->series[METRIC_HEAP].sketch.peak);

    if (!loop.leader) {
        lock_release(&lock);
        libraries_note();
        lock_acquire(&lock);
    }
    loop.clock_origin = kernel_nanoseconds() - elapsed;
    errno = saved_errno;
}

/* The gaps are uneven, lest they beat against a period of the program's. */
static NO_INLINE void show_to_followers(int64_t iteration)
{
    const enum record_state stop = family_lead(iteration);
    const uint64_t hash = (uint64_t)iteration * 0x9e3779b97f4a7c15U >> 32;

    loop.next_shown = iteration + 1 + (int64_t)(hash % (uint64_t)(iteration / TICKS_ALL_SHOWN + 1));
    if (!*settings.tick_on || iteration >= CALLS_OF_A_LOOP)
        follower_stop();
    if (stop)
        guard_stop(stop);
}

static ALWAYS_INLINE void sample_meters(int64_t iteration)
{
    meters[METRIC_HEAP].level = counters_live_bytes();
    meter_sample(&meters[METRIC_HEAP], iteration);

    const bool has_gauges = UNLIKELY(record->series_count > BUILTIN_METRICS) &&
                            (meters_gauges_are_due(iteration) || iteration >= loop.next_survey);
    if (has_gauges)
        meters_sample_gauges(iteration);
    record->iterations = iteration;

    if (UNLIKELY(iteration >= loop.next_survey))
        survey_at_tick(iteration);
    else if (record->phase_count > 0)
        phases_note_tick(false);
    if (UNLIKELY(meters[METRIC_HEAP].level > loop.heap_leap))
        loop.next_survey = iteration + 1;
    if (settings.max_growth) {
        guard_check_heap(iteration);
        if (has_gauges)
            guard_check_probes(iteration);
        /* The next survey, which checks the time, is far off if a fast loop turns slow. */
        if (UNLIKELY(iteration % TICKS_PER_CLOCK_READ == 0) && settings.max_time &&
            kernel_nanoseconds() - loop.clock_origin > settings.max_time)
            loop.next_survey = iteration + 1;
    }
}

static NO_INLINE void sample_python(int64_t iteration)
{
    if (garbage_is_left_alone(iteration)) {
        record->iterations = iteration;
        loop.next_survey = iteration + 2;
        if (record->phase_count > 0)
            phases_note_tick(false);
    } else {
        sample_meters(iteration);
    }
    garbage_after_tick(iteration, loop.next_survey);
}

static ALWAYS_INLINE void sample(int64_t iteration)
{
    if (UNLIKELY(garbage_is_watched))
        sample_python(iteration);
    else
        sample_meters(iteration);
}

/* `missed` is the number of ticks that should have come since the last. */
static ALWAYS_INLINE void tick(int64_t missed)
{
    if (!enter_mark())
        return;

    if (UNLIKELY(record->iterations + missed + 1 >= loop.next_survey))
        survey_probes();
    read_probes();

    const int64_t iteration = record->iterations + missed + 1;
    sample(iteration);
    if (UNLIKELY(iteration >= loop.next_shown))
        show_to_followers(iteration);
    leave_mark();
}

static NO_INLINE void own_tick(void)
{
    if (UNLIKELY(loop.leader)) {
        if (*settings.tick_on && ++loop.ignored_calls < CALLS_OF_A_LOOP)
            return;
        stop_following();
    }
    tick(0);
}

void marks_tick(void)
{
    WITH_STACK_ROOM(own_tick);
}

bool marks_follow(int leader, int rank, int64_t tick)
{
    if (loop.is_refused || heap_is_sanitized() || !lock_marks())
        return false;

    /* One that has only set gauges keeps its record. */
    const bool needs_record = !record || record->iterations > 0;
    if (needs_record)
        end_record();
    loop.leader = leader;
    record_withhold_fault(); /* a helper may be in a sandbox, or under a tight limit */
    if (needs_record)
        start_record();

    const bool follows = record && record->state == RECORD_RUNNING;
    if (follows) {
        record->rank = rank;
        record->lineage.leader = leader;
        record->lineage.origin = tick - 1;
    }
    leave_mark();
    return follows;
}

bool marks_tick_with_leader(int64_t tick)
{
    if (!lock_marks())
        return false;

    const int64_t last = record->iterations, iteration = tick - record->lineage.origin;
    const bool is_new = loop.leader && iteration > last;
    const bool surveys = is_new && iteration >= loop.next_survey;
    if (is_new) {
        if (last - record->lineage.previous_look > record->lineage.longest_pause)
            record->lineage.longest_pause = last - record->lineage.previous_look;
        record->lineage.previous_look = last;
        read_probes();
        sample(iteration);
    }
    leave_mark();
    return surveys;
}

void marks_tick_as(int64_t iteration)
{
    tick(iteration - 1 - (record ? record->iterations : 0));
}

NO_INLINE void marks_phase(const char *name)
{
    int saved_errno = errno;

    if (enter_mark()) {
        read_probes();
        phases_enter(name && *name ? name : "unnamed", loop.started);
        leave_mark();
    }
    errno = saved_errno;
}

NO_INLINE void marks_gauge(const char *name, long long value)
{
    int saved_errno = errno;

    if (enter_mark()) {
        struct meter *meter = meters_gauge(name && *name ? name : "unnamed", value);
        if (meter)
            meter_set_gauge(meter, value);
        leave_mark();
    }
    errno = saved_errno;
}

NO_INLINE void marks_skip(const char *reason)
{
    if (enter_mark()) {
        record_copy_text(record->skip_reason, sizeof record->skip_reason, reason);
        record_finish(RECORD_SKIPPED, 0);
        leave_mark();
    }
}

NO_INLINE long marks_give_count(long iterations)
{
    if (settings.iterations == 0 || settings.repeat)
        return iterations;
    if (enter_mark()) {
        record->asked_count = true;
        leave_mark();
    }
    return (long)settings.iterations;
}

void marks_tidy_before_begin(void)
{
    if (!inside_mark && !loop.started)
        garbage_before_mark(0, 0);
}

void marks_tidy_before_tick(void)
{
    if (!inside_mark)
        garbage_before_mark(record ? record->iterations + 1 : 1, loop.next_survey);
}

void marks_finish(void)
{
    if (record && enter_mark()) {
        meters_catch_up(record->iterations);
        read_probes();
        phases_finish();
        leave_mark();
        libraries_note();
    }
}

void marks_after_destructors(bool failed)
{
    if (record && record->pid == getpid() && enter_mark()) {
        if (failed)
            pressure_note_failure();
        stack_writer_exit();
        leave_mark();
    }
}

void marks_after_fork(void)
{
    record_abandon();
    memset(&loop, 0, sizeof loop);
    lock_release(&lock);
}
