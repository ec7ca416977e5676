#include "tracker/stacks/stacks.h"

#include "tracker/heap/counters.h"
#include "tracker/mappings/charged_ranges.h"
#include "tracker/mappings/unseen_mappings.h"
#include "tracker/output/allocation_log.h"
#include "tracker/output/record_writer.h"
#include "tracker/output/stack_writer.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/stacks/stack_table.h"

#include <sys/auxv.h>

enum { NO_RECEIPT = 0 }; /* the heap's catch-all, which no other metric is charged to */
enum { RECENT_CALLS = 32 };

NO_INLINE uint32_t stacks_capture(struct stack_accounts *accounts, const void *return_address)
{
    const struct call call = {__builtin_frame_address(0), return_address};
    const uint32_t id = accounts && !accounts->busy
                            ? stack_accounts_charge(accounts, call, 0, false)
                            : capture_uncached(call);
    __asm__ volatile(""); /* a tail call would give up the frame */
    return id;
}

void stacks_adjust(struct stack_accounts *accounts, uint32_t id, int64_t amount)
{
    if (!accounts || accounts->busy) {
        levels_add_shared(id, amount);
        return;
    }
    stack_accounts_set_busy(accounts, true);
    levels_add(&accounts->levels, id, amount);
    stack_accounts_set_busy(accounts, false);
}

void stacks_start(void)
{
    if (!settings.capture_stacks)
        return;

    const char *problem = capture_start();
    if (problem)
        record_fault("stacks cannot be recorded: %s; --no-stacks does without them", problem);
    /* Its path takes a descriptor to find, and later there may be none to spare. */
    module_containing(getauxval(AT_ENTRY));
}

void stacks_after_fork(void)
{
    allocation_log_after_fork();
    charged_ranges_after_fork();
    stack_writer_after_fork();
    unseen_mappings_after_fork();
}

uint32_t stacks_charge(const char *metric, int64_t amount)
{
    const unsigned number = settings.capture_stacks ? stack_metric_number(metric) : 0;

    if (number == STACK_METRIC_HEAP)
        return NO_RECEIPT;

    const uint32_t frames = stacks_capture(counters_accounts(), NULL);
    const uint32_t receipt = stack_table_under_metric(frames, number);
    stacks_adjust(counters_accounts(), receipt, amount);
    return receipt;
}

static SLOW_PATH uint32_t stack_with_callee(uint32_t id, const char *metric, const void *callee)
{
    const unsigned number = stack_metric_number(metric);
    const struct known_stack outer = stack_table_get(id);
    const uintptr_t address = (uintptr_t)callee + 1; /* frames are read as return addresses */
    struct backtrace backtrace = {.depth = outer.frame_count < MAX_FRAMES ? outer.frame_count + 1U
                                                                          : MAX_FRAMES};

    if (number == STACK_METRIC_HEAP)
        return NO_RECEIPT;
    backtrace.frames[0] = frame_at(module_containing(address), address);
    for (size_t i = 1; i < backtrace.depth; i++)
        backtrace.frames[i] = outer.frames[i - 1];
    return stack_table_under_metric(stack_table_add(&backtrace), number);
}

struct recent_call {
    const char *metric;
    const void *callee;
    uint32_t id, receipt;
};

static ALWAYS_INLINE uint32_t receipt_for_call(struct stack_accounts *accounts, uint32_t id,
                                               const char *metric, const void *callee)
{
    if (UNLIKELY(!accounts ||
                 (!accounts->recent_calls &&
                  !own_memory_allocate_once((void **)&accounts->recent_calls,
                                            sizeof(struct recent_call[RECENT_CALLS])))))
        return WITH_STACK_ROOM(stack_with_callee, id, metric, callee);

    struct recent_call *recent = &accounts->recent_calls[id % RECENT_CALLS];
    if (UNLIKELY(recent->id != id || recent->callee != callee || recent->metric != metric))
        *recent = (struct recent_call){metric, callee, id,
                                       WITH_STACK_ROOM(stack_with_callee, id, metric, callee)};
    return recent->receipt;
}

/* It lies on the path of every MPI request, so it does not go through stacks_capture(). */
uint32_t stacks_charge_call(const char *metric, int64_t amount, const void *callee)
{
    struct stack_accounts *accounts = counters_accounts();
    uint32_t id;

    if (!settings.capture_stacks)
        return NO_RECEIPT;
    if (LIKELY(accounts && !accounts->busy)) {
        stack_accounts_set_busy(accounts, true);
        id = (uint32_t)scripts_complete(capture(&accounts->cache, THIS_CALL()), THIS_CALL());
        stack_accounts_set_busy(accounts, false);
    } else {
        id = stacks_capture(accounts, NULL);
    }

    const uint32_t receipt = receipt_for_call(accounts, id, metric, callee);
    if (receipt != NO_RECEIPT)
        stacks_adjust(accounts, receipt, amount);
    return receipt;
}

void stacks_release(uint32_t receipt, int64_t amount)
{
    if (receipt != NO_RECEIPT)
        stacks_adjust(counters_accounts(), receipt, -amount);
}

void stacks_charge_beside(uint32_t receipt, const char *metric, int64_t amount)
{
    const unsigned number = stack_metric_number(metric);

    if (receipt != NO_RECEIPT && number != STACK_METRIC_HEAP)
        stacks_adjust(counters_accounts(), stack_table_under_metric(receipt, number), amount);
}
