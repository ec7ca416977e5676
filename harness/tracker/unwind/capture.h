/*
 * From an allocator's frame to the id of its caller's stack.
 *
 * On x86-64, each thread remembers the words of the stack that each unwind read. If the same words
 * are in the same places again, so is the same stack. Checking them in order reads only what a new
 * unwind would read, at a small part of its cost. Other architectures ask libunwind every time.
 */
#ifndef MEMSLOPE_CAPTURE_H
#define MEMSLOPE_CAPTURE_H

#include "tracker/tracker.h"

#include <stddef.h>
#include <stdint.h>

/* The function that expands this must not return before the stack has been captured. */
#define THIS_CALL() ((struct call){__builtin_frame_address(0), __builtin_return_address(0)})

struct call {
    const void *frame;          /* where an unwind starts */
    const void *return_address; /* the only frame when libunwind cannot be asked; may be NULL */
};

/* Prepares for the rest. Returns NULL, or the reason why stacks cannot be captured. */
const char *capture_start(void);

/* Needs no cache, so a signal handler may call it whatever it has interrupted. */
uint32_t capture_uncached(struct call call);

#ifdef STACKS_WITH_LIBUNWIND

struct stack_cache {
    void **addresses; /* too many for a small thread's stack */
};

uint32_t capture(struct stack_cache *cache, struct call call);

#else

#include "tracker/unwind/unwind.h"

struct cached_stack {
    const void *frame;
    uint32_t id;

    /*
     * Stacks that start with the same frame and return address form a tree. Each branches off its
     * parent at the first word in which they differ, and is found by hashing that.
     */
    uint32_t branch_word;
    const struct cached_stack *parent;
    struct cached_stack *next; /* in its hash chain */

    /*
     * A word's hint is the stack that was found when that word last differed, as its offset in the
     * cache. After the last word comes one that never matches, with the hint END_OF_WORDS.
     */
    struct stack_word words[];
};

enum { NO_HINT, END_OF_WORDS };

/* One thread's. Zeroed is empty. */
struct stack_cache {
    uint64_t epoch;
    struct cached_stack **recent; /* by frame and return address */
    size_t mask;                  /* of both tables */
    struct cached_stack **chains;
    char *free, *end;
};

/* Never 0. Rises when a library is unloaded, which empties every cache. */
extern INTERNAL uint64_t stack_cache_epoch;

/* `stack` is a recent one from this frame and `changed` its first word that differs, or NULL. */
uint32_t capture_after_miss(struct stack_cache *cache, const void *frame,
                            struct cached_stack *stack, struct stack_word *changed);

static ALWAYS_INLINE size_t hash_pair(const void *place, uint64_t value)
{
    return ((uintptr_t)place + (value << 12)) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

static ALWAYS_INLINE uint64_t return_address_in(const void *frame)
{
    return ((const uint64_t *)frame)[1];
}

static ALWAYS_INLINE size_t slot_of_call(const struct stack_cache *cache, const void *frame)
{
    return hash_pair(frame, return_address_in(frame)) & cache->mask;
}

static ALWAYS_INLINE uint64_t word_now(const void *frame, const struct stack_word *word)
{
    return *(const uint64_t *)((const char *)frame + word->offset);
}

static ALWAYS_INLINE struct stack_word *first_change(const void *frame, struct stack_word *word)
{
#pragma GCC unroll 4
    while (word_now(frame, word) == word->value)
        word++;
    return word;
}

static ALWAYS_INLINE uint32_t capture(struct stack_cache *cache, struct call call)
{
    if (LIKELY(cache->epoch == LOAD(stack_cache_epoch))) {
        struct cached_stack *stack = cache->recent[slot_of_call(cache, call.frame)];
        if (LIKELY(stack && stack->frame == call.frame)) {
            struct stack_word *changed = first_change(call.frame, stack->words);
            if (LIKELY(changed->hint == END_OF_WORDS))
                return stack->id;
            return capture_after_miss(cache, call.frame, stack, changed);
        }
    }
    return capture_after_miss(cache, call.frame, NULL, NULL);
}

#endif
#endif
