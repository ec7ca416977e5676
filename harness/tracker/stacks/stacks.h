/* Charges what the program holds to the stacks that took it. */
#ifndef MEMSLOPE_STACKS_H
#define MEMSLOPE_STACKS_H

#include "tracker/stacks/levels.h"
#include "tracker/stacks/scripts.h"

/* One thread's. Zeroed is ready, and it may pass as it is to another thread. */
struct stack_accounts {
    bool busy;                           /* so a signal handler that allocates must do without */
    uint32_t shared_stack, sharers_left; /* see scripts_count_sharers() */
    struct levels levels;
    struct stack_cache cache;
    struct recent_call *recent_calls; /* not thread-local, since those come out of its stack */
};

static ALWAYS_INLINE void stack_accounts_set_busy(struct stack_accounts *accounts, bool busy)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    accounts->busy = busy;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/*
 * Charges heap to the call's stack, and returns that stack's id. The accounts must not be busy.
 * `may_share` is a constant, set for an interpreter's small objects.
 */
static ALWAYS_INLINE uint32_t stack_accounts_charge(struct stack_accounts *accounts,
                                                    struct call call, int64_t bytes, bool may_share)
{
    uint64_t id;

    stack_accounts_set_busy(accounts, true);
    if (may_share && UNLIKELY(accounts->sharers_left > 0) && scripts_may_share()) {
        accounts->sharers_left--;
        id = accounts->shared_stack;
    } else {
        id = scripts_complete(capture(&accounts->cache, call), call);
        if (may_share && UNLIKELY(id & STACK_IN_IMPORT)) {
            accounts->shared_stack = (uint32_t)id;
            accounts->sharers_left = scripts_count_sharers();
        }
    }
    levels_add(&accounts->levels, (uint32_t)id, bytes);
    stack_accounts_set_busy(accounts, false);
    return (uint32_t)id;
}

/* These two take the calling thread's accounts, which may be busy or NULL. */
uint32_t stacks_capture(struct stack_accounts *accounts, const void *return_address);
void stacks_adjust(struct stack_accounts *accounts, uint32_t id, int64_t amount);

/* When the process starts, outside any allocation. */
void stacks_start(void);

void stacks_after_fork(void);

/*
 * For metrics other than the heap. stacks_charge() adds an amount to the calling thread's present
 * stack under that metric, and returns a receipt, with which any thread later releases all or part
 * of it. The name must last as long as the process. Under --no-stacks they do nothing.
 */
uint32_t stacks_charge(const char *metric, int64_t amount);
void stacks_release(uint32_t receipt, int64_t amount);

/* Adds an amount to a receipt's frames under another metric. */
void stacks_charge_beside(uint32_t receipt, const char *metric, int64_t amount);

/* As stacks_charge(), with a function that has just returned as the innermost frame. */
uint32_t stacks_charge_call(const char *metric, int64_t amount, const void *callee);

#endif
