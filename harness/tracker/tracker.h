/*
 * What every file of the tracker shares. The tracker runs inside other people's malloc() calls, so
 * it takes memory only from own_memory.h, keeps no descriptor open, and leaves errno as it was. It
 * computes only with integers, since a program may trap any floating-point exception.
 */
#ifndef MEMSLOPE_TRACKER_H
#define MEMSLOPE_TRACKER_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORTED      __attribute__((visibility("default")))
#define INTERNAL      __attribute__((visibility("hidden"))) /* spares a hot path the GOT */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NO_INLINE     __attribute__((noinline))
#define SLOW_PATH     __attribute__((noinline, cold))
#define LIKELY(x)     __builtin_expect(!!(x), 1)
#define UNLIKELY(x)   __builtin_expect(!!(x), 0)

/* The size of a table, and what it is in the build whose tables the tests fill. */
#ifdef WITH_SMALL_TABLES
#define CAPACITY(real, small) (small)
#else
#define CAPACITY(real, small) (real)
#endif

/* The other TLS models call malloc() on a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For counters with one writer and occasional readers: plain moves, with no bus lock. */
#define LOAD(place)         __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

/* One instruction, so that a signal handler that allocates cannot lose the update. */
static ALWAYS_INLINE void counter_add(uint64_t *counter, uint64_t amount)
{
#ifdef __x86_64__
    __asm__ volatile("addq %1, %0" : "+m"(*counter) : "er"(amount));
#else
    __atomic_fetch_add(counter, amount, __ATOMIC_RELEASE);
#endif
}

/* For slow paths only. Zeroed is unlocked, and a forked child may simply unlock it. */
struct lock {
    bool held;
};

static inline bool lock_try(struct lock *lock)
{
    return !__atomic_test_and_set(&lock->held, __ATOMIC_ACQUIRE);
}

static inline void lock_acquire(struct lock *lock)
{
    while (!lock_try(lock))
        sched_yield();
}

static inline void lock_release(struct lock *lock)
{
    __atomic_clear(&lock->held, __ATOMIC_RELEASE);
}

/* `mine` is a thread-local flag. False for a signal handler that has interrupted the holder. */
static inline bool lock_enter(struct lock *lock, bool *mine)
{
    if (*mine)
        return false;
    *mine = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lock_acquire(lock);
    return true;
}

static inline void lock_leave(struct lock *lock, bool *mine)
{
    lock_release(lock);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *mine = false;
}

#endif
