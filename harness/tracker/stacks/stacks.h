/* Charges what the program holds to the stacks that took it. */
#ifndef MEMSLOPE_STACKS_H
#define MEMSLOPE_STACKS_H

#include "tracker/stacks/capture.h"
#include "tracker/stacks/levels.h"

/* One thread's. Zeroed is ready, and it may pass as it is to another thread. */
struct stack_accounts {
    bool busy; /* so a signal handler that allocates must do without */
    struct levels levels;
    struct stack_cache cache;
};

/* For a caller that has no accounts, or whose accounts are busy. */
uint32_t stacks_charge_shared(struct call call, int64_t bytes);

static ALWAYS_INLINE void stack_accounts_set_busy(struct stack_accounts *accounts, bool busy)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    accounts->busy = busy;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Charges heap to the caller's stack, and returns that stack's id. The accounts may be NULL. */
static ALWAYS_INLINE uint32_t stacks_charge_heap(struct stack_accounts *accounts, struct call call,
                                                 int64_t bytes)
{
    if (UNLIKELY(!accounts || accounts->busy))
        return stacks_charge_shared(call, bytes);

    stack_accounts_set_busy(accounts, true);
    const uint32_t id = capture(&accounts->cache, call);
    levels_add(&accounts->levels, id, bytes);
    stack_accounts_set_busy(accounts, false);
    return id;
}

static ALWAYS_INLINE void stacks_adjust(struct stack_accounts *accounts, uint32_t id,
                                        int64_t amount)
{
    if (UNLIKELY(!accounts || accounts->busy)) {
        levels_add_shared(id, amount);
        return;
    }
    stack_accounts_set_busy(accounts, true);
    levels_add(&accounts->levels, id, amount);
    stack_accounts_set_busy(accounts, false);
}

/* When the process starts, outside any allocation. */
void stacks_start(void);

/*
 * For metrics other than the heap. stacks_charge() adds an amount to the calling thread's present
 * stack under that metric, and returns a receipt, with which any thread later releases all or part
 * of it. The name must last as long as the process. Under --no-stacks they do nothing.
 */
uint32_t stacks_charge(const char *metric, int64_t amount);
void stacks_release(uint32_t receipt, int64_t amount);

#endif
