#include "tracker/ticks/clock.h"

#include "record/protocol.h"
#include "tracker/family/family.h"
#include "tracker/heap/counters.h"
#include "tracker/heap/heap.h"
#include "tracker/looks/schedule.h"
#include "tracker/output/record_writer.h"
#include "tracker/peak/peak.h"
#include "tracker/runtime/kernel.h"
#include "tracker/ticks/marks.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000, FLUSH_SECONDS = 5 };

/* A series keeps one sample for each of its buckets, and a few to choose from are enough. */
enum { TICKS_TAKEN = 2 * SKETCH_BUCKETS };

/* A process first ticks at this share of the job's age. So a week of short ones leaves few records.
 */
enum { JOB_AGE_DIVISOR = 128, PEAK_CHECKS_A_SECOND = 20 };

/* These only start the program and wait for it. Measuring them would pass a program never seen. */
static const char wrappers[] = " sh bash dash ash ksh mksh zsh csh tcsh fish env time timeout nice "
                               "nohup setsid flock xargs make numactl taskset mpiexec mpirun srun "
                               "orterun prterun orted prted prte hydra_pmi_proxy unshare nsenter "
                               "bwrap setpriv runuser su prlimit stdbuf setarch chrt ionice ";

/* Likewise a filter, unless it is the command itself, or until its heap is larger than a buffer. */
enum { FILTER_BYTES = 1 << 20 };

static pthread_mutex_t ticking = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool holds_ticking;
static pthread_key_t main_thread_key;
static bool running, stopped, main_thread_ended;

static bool program_is_among(const char *names)
{
    const char *name = program_invocation_short_name;
    char word[32];

    /* Debian has mpiexec.mpich, and a login shell is -bash. */
    name += *name == '-';
    snprintf(word, sizeof word, " %.*s ", (int)(strncmp(name, "mpi", 3) ? 30 : strcspn(name, ".")),
             name);
    return strstr(names, word) != NULL;
}

static bool is_idle_filter(void)
{
    return !settings.is_command && program_is_among(FILTER_PROGRAMS) &&
           counters_live_bytes() < FILTER_BYTES;
}

static struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static void sleep_until(int64_t moment)
{
    const struct timespec time = timespec_of(moment);

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

/* After pthread_exit() in main(), the process ends with its last thread, which must not wait. */
static bool is_last_thread(void)
{
    return LOAD(main_thread_ended) && kernel_count_threads() <= 2;
}

/* So that one period serves a run of any length. The gaps are uneven, lest they beat. */
static int64_t next_tick(int64_t tick)
{
    const int64_t most = SECOND / settings.tick_every, wanted = 2 * tick / TICKS_TAKEN;
    const uint64_t hash = (uint64_t)tick * 0x9e3779b97f4a7c15U >> 32;

    return tick + 1 + (int64_t)(hash % (uint64_t)((wanted < most ? wanted : most) + 1));
}

/* For the result so far, which the command writes every ten seconds. */
static void flush_now_and_then(void)
{
    static int64_t last;

    if (kernel_nanoseconds() - last >= FLUSH_SECONDS * (int64_t)SECOND) {
        record_flush();
        last = kernel_nanoseconds();
    }
}

static int64_t next_check(int64_t tick, int64_t period)
{
    const int64_t longest_step = SECOND / PEAK_CHECKS_A_SECOND / period;

    return tick + 1 + (tick / 4 < longest_step ? tick / 4 : longest_step);
}

/* Returns its number. It comes early in a process that is heading for the job's peak. */
static int64_t await_first_tick(int64_t period)
{
    const int64_t latest = 1 + family_age() / JOB_AGE_DIVISOR / period;
    const int64_t origin = kernel_nanoseconds() + settings.skip_ticks * period;
    int64_t tick = 0;

    do {
        tick = next_check(tick, period);
        tick = tick < latest ? tick : latest;
        sleep_until(origin + tick * period);
    } while (tick < latest && !peak_outdoes_family() && !is_last_thread());
    while (is_idle_filter() && !is_last_thread()) {
        tick = next_check(tick, period);
        sleep_until(origin + tick * period);
    }
    return tick;
}

/* Ticks are numbered by the time, so those that a busy machine misses leave the slope true. */
static void *run_clock(void *unused)
{
    const int64_t period = settings.tick_every;

    (void)unused;
    heap_pause();
    void *volatile block = malloc(1); /* maps this thread's arena before anything is measured */
    free(block);
    heap_resume();

    const int64_t first = await_first_tick(period);
    const int64_t start = kernel_nanoseconds() - first * period - looks_time_taken();
    /* Every record starts with tick 1, which here stands for all that came before. */
    for (int64_t tick = 1; !is_last_thread();) {
        pthread_mutex_lock(&ticking);
        if (!LOAD(stopped)) {
            marks_tick_as(tick);
            peak_tick();
        }
        pthread_mutex_unlock(&ticking);
        flush_now_and_then();

        const int64_t origin = start + looks_time_taken(); /* the program stood still for those */
        tick = next_tick((kernel_nanoseconds() - origin) / period);
        sleep_until(origin + tick * period);
        tick = (kernel_nanoseconds() - origin) / period;
    }
    return NULL;
}

static void note_main_thread_end(void *unused)
{
    (void)unused;
    STORE(main_thread_ended, true);
}

static void start_thread(void)
{
    sigset_t all, previous;
    pthread_t thread;

    heap_pause();
    pthread_setspecific(main_thread_key, &main_thread_key);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    STORE(running, true);
    const int error = pthread_create(&thread, NULL, run_clock, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        record_fault("--tick-every cannot start its thread: %s", strerror(error));
    else
        pthread_detach(thread);
    heap_resume();
}

/* Not for ever: the tick may be waiting for the loader's lock, which this thread may hold. */
static void hold_ticks(void)
{
    struct timespec limit;

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    holds_ticking = pthread_mutex_timedlock(&ticking, &limit) == 0;
}

static void release_ticks(void)
{
    if (holds_ticking)
        pthread_mutex_unlock(&ticking);
}

static void restart_in_child(void)
{
    const int saved_errno = errno;

    pthread_mutex_init(&ticking, NULL);
    main_thread_ended = false;
    start_thread();
    errno = saved_errno;
}

void clock_start(void)
{
    if (!settings.tick_every || program_is_among(wrappers))
        return;
    pthread_key_create(&main_thread_key, note_main_thread_end);
    pthread_atfork(hold_ticks, release_ticks, restart_in_child);
    start_thread();
}

void clock_stop(void)
{
    if (!LOAD(running) || __atomic_exchange_n(&stopped, true, __ATOMIC_ACQ_REL))
        return;
    hold_ticks();
    release_ticks();
}

int clock_thread_count(void)
{
    return LOAD(running);
}
