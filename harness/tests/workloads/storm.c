/*
 * usage: storm ITERATIONS. Nothing but malloc() and free(), of mixed sizes, about 20 frames deep.
 * An iteration descends one of 64 paths at random, and replaces 16 blocks from 4 places. With
 * -DTHREADS=2 each thread runs them all, and often frees the other's blocks.
 */
#include "workload.h"

#include <memslope.h>
#include <pthread.h>

#ifndef THREADS
#define THREADS 1
#endif

enum { SLOTS = 4096 };

static void *slots[SLOTS];
static long iterations;

static inline __attribute__((always_inline)) void replace(uint64_t *state)
{
    const uint64_t bits = next_random(state);
    const unsigned kind = bits & 63; /* 56 in 64 are up to 256 B, 7 up to 2 KiB, 1 up to 16 KiB */
    void **slot = &slots[(bits >> 32) % SLOTS], *old;
    char *block = malloc(1 + (bits >> 8 & (kind < 56 ? 255 : kind < 63 ? 2047 : 16383)));

    if (!block)
        abort();
    block[0] = 1;
    if (THREADS > 1) {
        old = __atomic_exchange_n(slot, block, __ATOMIC_ACQ_REL);
    } else {
        old = *slot;
        *slot = block;
    }
    free(old);
}

static OWN_FRAME void level0(uint64_t *state, unsigned path)
{
    (void)path;
    for (int i = 0; i < 4; i++) {
        replace(state);
        replace(state);
        replace(state);
        replace(state);
    }
}

#define LINK(name, callee)                                                                         \
    static OWN_FRAME void name(uint64_t *state, unsigned path)                                     \
    {                                                                                              \
        callee(state, path);                                                                       \
        NO_TAIL_CALL();                                                                            \
    }

#define FORK(name, callee)                                                                         \
    LINK(name##_left, callee)                                                                      \
    LINK(name##_right, callee)                                                                     \
    static OWN_FRAME void name(uint64_t *state, unsigned path)                                     \
    {                                                                                              \
        (path & 1 ? name##_left : name##_right)(state, path >> 1);                                 \
        NO_TAIL_CALL();                                                                            \
    }

LINK(level1, level0)
FORK(level2, level1)
FORK(level3, level2)
FORK(level4, level3)
LINK(level5, level4)
FORK(level6, level5)
FORK(level7, level6)
FORK(level8, level7)
LINK(level9, level8)

static void *run(void *thread_number)
{
    uint64_t state = RANDOM_SEED * ((uintptr_t)thread_number + 1);

    for (long i = 0; i < iterations; i++) {
        level9(&state, (unsigned)next_random(&state));
        if (!thread_number)
            memslope_tick();
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    iterations = memslope_begin(argument_or(argc, argv, 1, 600000));
    if (THREADS == 1) {
        run(NULL);
    } else {
        for (uintptr_t i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, run, (void *)i) != 0)
                return EXIT_FAILURE;
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < SLOTS; i++)
        free(slots[i]);
    return 0;
}
