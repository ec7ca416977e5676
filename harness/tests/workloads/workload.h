/* What the benchmark's programs share. */
#ifndef MEMSLOPE_WORKLOAD_H
#define MEMSLOPE_WORKLOAD_H

#include <stdint.h>
#include <stdlib.h>

/* A function that keeps a frame of its own, and a statement that keeps a call from being a jump. */
#ifdef __clang__
#define OWN_FRAME __attribute__((noinline))
#else
#define OWN_FRAME __attribute__((noipa))
#endif
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

#define RANDOM_SEED UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static inline long argument_or(int argc, char **argv, int index, long fallback)
{
    return argc > index ? strtol(argv[index], NULL, 10) : fallback;
}

#endif
