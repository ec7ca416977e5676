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
    const void *frame, *return_address;
};

/* Prepares for the rest. Returns NULL, or the reason why stacks cannot be captured. */
const char *capture_start(void);

/* Needs no cache, so a signal handler may call it whatever it has interrupted. */
uint32_t capture_uncached(struct call call);

#ifdef STACKS_WITH_LIBUNWIND

struct stack_cache {
    char unused;
};

static inline uint32_t capture(struct stack_cache *cache, struct call call)
{
    (void)cache;
    return capture_uncached(call);
}

#else

#include "tracker/stacks/unwind.h"

struct cached_stack {
    const void *frame;
    uint32_t id, word_count;

    /*
     * Stacks that start with the same frame and return address form a tree. Each branches off its
     * parent at the first word in which they differ, and is found by hashing that.
     */
    const struct cached_stack *parent;
    struct cached_stack *next; /* in its hash chain */
    uint32_t branch_word;

    struct stack_word words[];
};

/* One thread's. Zeroed is empty. */
struct stack_cache {
    uint64_t epoch;
    const struct cached_stack **recent; /* by frame and return address */
    size_t mask;                        /* of both tables */
    struct cached_stack **chains;
    char *free, *end;
};

/* Never 0. Rises when a library is unloaded, which empties every cache. */
extern __attribute__((visibility("hidden"))) uint64_t stack_cache_epoch;

uint32_t capture_after_miss(struct stack_cache *cache, struct call call);

static ALWAYS_INLINE size_t call_hash(struct call call)
{
    return ((uintptr_t)call.frame + ((uintptr_t)call.return_address << 12)) *
               UINT64_C(0x9e3779b97f4a7c15) >>
           40;
}

static ALWAYS_INLINE uint64_t word_now(const void *frame, const struct stack_word *word)
{
    return *(const uint64_t *)((const char *)frame + word->offset);
}

/* The first word from `index` on that has changed, or the count of words. */
static ALWAYS_INLINE uint32_t first_change(const struct cached_stack *stack, const void *frame,
                                           uint32_t index)
{
    const uint32_t count = stack->word_count;

    while (index < count && word_now(frame, &stack->words[index]) == stack->words[index].value)
        index++;
    return index;
}

static ALWAYS_INLINE uint32_t capture(struct stack_cache *cache, struct call call)
{
    if (LIKELY(cache->epoch == LOAD(stack_cache_epoch))) {
        const struct cached_stack *stack = cache->recent[call_hash(call) & cache->mask];
        if (LIKELY(stack && stack->frame == call.frame &&
                   first_change(stack, call.frame, 0) == stack->word_count))
            return stack->id;
    }
    return capture_after_miss(cache, call);
}

#endif
#endif
