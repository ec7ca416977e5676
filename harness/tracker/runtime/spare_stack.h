/*
 * The tracker needs a few kB of stack to unwind, and more to survey. A thread that has less to
 * spare, or that runs on a stack of unknown size as fibers and signal handlers do, does such work
 * on a stack of the tracker's.
 */
#ifndef MEMSLOPE_SPARE_STACK_H
#define MEMSLOPE_SPARE_STACK_H

#include "tracker/tracker.h"

#include <stddef.h>

/* The part of its stack in which a thread has room for any work of the tracker's. */
extern INTERNAL THREAD_LOCAL struct stack_room {
    uintptr_t start, size;
} stack_room;

/* Says where the calling thread's stack lies. */
void stack_room_set(uintptr_t bottom, size_t size);

/* The same, if this is the main thread. */
void stack_room_find(void);

static ALWAYS_INLINE bool stack_has_room(void)
{
    return (uintptr_t)__builtin_frame_address(0) - stack_room.start < stack_room.size;
}

/* It touches no vector register, and keeps errno. */
uintptr_t spare_stack_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, void *function);

/*
 * function(...), on a spare stack if need be. The function must not be inlined. It takes up to four
 * integers or pointers, and returns nothing, a pointer or an integer of at least 32 bits.
 */
#define WITH_STACK_ROOM(function, ...)                                                             \
    (LIKELY(stack_has_room()) ? function(__VA_ARGS__)                                              \
                              : (__typeof__(function(__VA_ARGS__)))SPARE_STACK_CALL(               \
                                    function, ##__VA_ARGS__, 0, 0, 0, 0, 0))

#define SPARE_STACK_CALL(function, a, b, c, d, ...)                                                \
    spare_stack_call((uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d),               \
                     (void *)(function))

#endif
