/*
 * A clock for programs that are measured by --tick-every, so that their series are the same on any
 * machine, however busy. It stands in for CLOCK_MONOTONIC, in the tracker too. Time passes only
 * while a main thread sleeps, and waits for each tick that is due. All the processes of a launch
 * share it. With REAL_CLOCK set, or without --tick-every, it is the real clock.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000, MOST_TICKERS = 64 };
enum { AWAKE, ASLEEP, GONE };

/* The tracker's thread in one process. */
struct ticker {
    atomic_int id; /* of the process, until the thread first sleeps */
    atomic_int state;
    _Atomic int64_t due;
};

/* It starts at the boot, and so before memslope's own reading of the job's start. */
static struct {
    _Atomic int64_t now;
    atomic_int count;
    struct ticker tickers[MOST_TICKERS];
} * shared;

static struct ticker *own;
static pid_t owner;

/* By system calls alone, since the tracker may be starting. */
static void open_shared(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/clock", getenv("MEMSLOPE_FOLDER"));

    const long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT, 0600);
    if (fd < 0 || syscall(SYS_ftruncate, fd, sizeof *shared) != 0)
        abort();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    shared =
        (void *)syscall(SYS_mmap, NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);
    syscall(SYS_close, fd);
}

/* The tracker reads the clock in each new process, before it starts its thread. */
static bool join(void)
{
    const char *period = getenv("MEMSLOPE_TICK_EVERY");

    if (!period || strtol(period, NULL, 10) == 0 || getenv("REAL_CLOCK"))
        return false;
    if (!shared)
        open_shared();
    if (owner != getpid()) {
        own = &shared->tickers[shared->count++ % MOST_TICKERS];
        own->id = owner = getpid();
        shared->now += 1000; /* no two processes are of one age */
    }
    return true;
}

static void set_state(struct ticker *ticker, int state)
{
    ticker->state = state;
    syscall(SYS_futex, &ticker->state, FUTEX_WAKE, INT_MAX, NULL);
}

static void await_sleep(struct ticker *ticker)
{
    while (ticker->state == AWAKE) {
        if (kill(ticker->id, 0) != 0)
            ticker->state = GONE;
        syscall(SYS_futex, &ticker->state, FUTEX_WAIT, AWAKE, &(struct timespec){0, SECOND / 20});
    }
}

static void advance_to(int64_t moment)
{
    for (;;) {
        struct ticker *next = NULL;

        for (int i = 0; i < shared->count; i++) {
            struct ticker *ticker = &shared->tickers[i];
            await_sleep(ticker);
            if (ticker->state == ASLEEP && ticker->due <= (next ? next->due : moment))
                next = ticker;
        }

        const int64_t then = next ? next->due : moment;
        if (then > shared->now)
            shared->now = then;
        if (!next)
            return;
        set_state(next, AWAKE);
    }
}

static void await_turn(int64_t moment)
{
    own->id = (int)syscall(SYS_gettid);
    own->due = moment;
    set_state(own, ASLEEP);
    while (own->state == ASLEEP)
        syscall(SYS_futex, &own->state, FUTEX_WAIT, ASLEEP, NULL);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC || !join())
        return (int)syscall(SYS_clock_gettime, clock, time);

    const int64_t now = shared->now;
    *time = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!join())
        return (int)syscall(SYS_clock_nanosleep, clock, flags, time, left);

    const int64_t moment =
        (flags & TIMER_ABSTIME ? 0 : shared->now) + time->tv_sec * SECOND + time->tv_nsec;
    (syscall(SYS_gettid) == owner ? advance_to : await_turn)(moment);
    return 0;
}

int usleep(useconds_t microseconds)
{
    const struct timespec time = {microseconds / 1000000, microseconds % 1000000 * 1000L};

    return clock_nanosleep(CLOCK_MONOTONIC, 0, &time, NULL);
}

/* Python sleeps by this before 3.11. */
int select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *limit)
{
    const struct timespec time = {limit ? limit->tv_sec : 0, limit ? limit->tv_usec * 1000 : 0};

    if (count == 0 && limit)
        return clock_nanosleep(CLOCK_MONOTONIC, 0, &time, NULL);
    return pselect(count, reads, writes, errors, limit ? &time : NULL, NULL);
}
