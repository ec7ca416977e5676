/* A process's stacks and their verdict, for the tests of what judges them. */
#ifndef MEMSLOPE_TEST_SIMULATION_H
#define MEMSLOPE_TEST_SIMULATION_H

#include "analysis/sites/drains.h"
#include "support/memory.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { ITERATIONS = 4096, CHECKPOINTS = 256, STACKS = 2048, SLOTS = 4096 };

/* A simulated process, recorded as the tracker would. */
static struct {
    int64_t levels[STACKS], total;
    const char *calls[STACKS]; /* for trace_of() */
    struct stack stacks[STACKS];
    int64_t checkpoints[CHECKPOINTS];
    struct stack_record record;
    struct sketch series;
    uint64_t seed;
    struct {
        size_t stack;
        int64_t size;
    } cache[SLOTS];
} run;

static inline void allocate(size_t stack, int64_t bytes)
{
    run.levels[stack] += bytes;
    run.total += bytes;
}

static inline void cache_put(size_t slot, size_t stack, int64_t size)
{
    allocate(run.cache[slot].stack, -run.cache[slot].size);
    allocate(stack, size);
    run.cache[slot].stack = stack;
    run.cache[slot].size = size;
}

static inline int64_t random_below(int64_t limit)
{
    return (int64_t)unit_random(&run.seed, (uint64_t)limit);
}

static inline void take_checkpoint(int64_t iteration)
{
    const size_t checkpoint = run.record.checkpoint_count++;

    run.checkpoints[checkpoint] = iteration;
    for (size_t i = 0; i < STACKS; i++) {
        struct stack *stack = &run.stacks[i];
        if (run.levels[i] != stack->last)
            *ARRAY_PUSH(stack->changes, stack->change_count) =
                (struct stack_change){checkpoint, run.levels[i]};
        stack->last = run.levels[i];
    }
}

/* `step` is called with 0 before the loop, then with each iteration. */
static inline void simulate(void (*step)(int64_t), uint64_t seed)
{
    static struct stack_frame frame;

    for (size_t i = 0; i < STACKS; i++)
        free(run.stacks[i].changes);
    memset(&run, 0, sizeof run);
    run.seed = seed;
    run.record = (struct stack_record){
        .stacks = run.stacks, .stack_count = STACKS, .checkpoints = run.checkpoints};

    step(0);
    for (size_t i = 0; i < STACKS; i++)
        run.stacks[i] = (struct stack){.metric = "heap",
                                       .frames = &frame,
                                       .frame_count = 1,
                                       .before = run.levels[i],
                                       .last = run.levels[i]};
    sketch_start(&run.series, run.total);
    for (int64_t i = 1; i <= ITERATIONS; i++) {
        step(i);
        sketch_add(&run.series, i, run.total);
        if (i == 1 || (i % (ITERATIONS / CHECKPOINTS) == 0 && i > ITERATIONS / CHECKPOINTS))
            take_checkpoint(i);
    }
}

static inline struct judgement sharpened(void)
{
    struct stack_set set = stack_set_of_metric(&run.record, "heap");
    struct judgement judgement = verdict_judge(&run.series, &VERDICT_EXACT_BYTES);
    const struct stack_set drains = drains_find(&set, &(struct drain_clues){0});

    stack_set_sharpen(&set, &run.series, &VERDICT_EXACT_BYTES, &judgement);
    if (!drains_discount(&drains, &set, NULL, &VERDICT_EXACT_BYTES, &judgement))
        drains_raise_floor(&set, &VERDICT_EXACT_BYTES, &judgement);
    free(drains.stacks);
    free(set.stacks);
    return judgement;
}

#endif
