/* Weaves the frames of an interpreter's scripts into native stacks. */
#ifndef MEMSLOPE_SCRIPTS_H
#define MEMSLOPE_SCRIPTS_H

#include "tracker/interpreter.h"
#include "tracker/stacks/memo.h"
#include "tracker/unwind/capture.h"

struct scripts {
    const struct interpreter *interpreter; /* NULL in most processes */
    struct memo *stacks;
    struct look_range loader;
};

extern INTERNAL struct scripts scripts;

struct look_python scripts_describe(void);

/* Set in the ids below, above their 32 bits, for a stack that is within an import. */
#define STACK_IN_IMPORT ((uint64_t)1 << 32)

uint64_t scripts_weave(uint32_t native_stack, uint64_t key);

/* The calling thread's whole stack, given its native one. */
static ALWAYS_INLINE uint64_t scripts_complete(uint32_t native_stack, struct call call)
{
    const struct interpreter *interpreter = LOAD(scripts.interpreter);
    uint64_t key, stack;

    /* The loader may be moving the thread-local variables in which an interpreter keeps its state.
     */
    if (LIKELY(!interpreter) ||
        (uintptr_t)call.return_address - scripts.loader.start < scripts.loader.size ||
        !(key = interpreter->position(native_stack)))
        return native_stack;
    return memo_find(scripts.stacks, key, &stack) ? stack : scripts_weave(native_stack, key);
}

/*
 * Imports make millions of small objects, under stacks that are deep and ever new. So some of the
 * next objects share each such stack, except in a loop whose ticks are exact.
 */
bool scripts_may_share(void);
uint32_t scripts_count_sharers(void);

/* By the clock: the first imports are under way, so a walk over all objects would be wasted. */
bool scripts_are_starting(void);

#endif
