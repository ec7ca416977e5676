#include "tracker/stacks/stacks.h"

#include "tracker/counters.h"
#include "tracker/record_writer.h"
#include "tracker/settings.h"
#include "tracker/stacks/allocation_log.h"
#include "tracker/stacks/charged_ranges.h"
#include "tracker/stacks/loader_lock.h"
#include "tracker/stacks/stack_table.h"
#include "tracker/stacks/stack_writer.h"
#include "tracker/stacks/unseen_mappings.h"

#include <sys/auxv.h>

enum { NO_RECEIPT = 0 }; /* the heap's catch-all, which no other metric is charged to */

NO_INLINE uint32_t stacks_capture(struct stack_accounts *accounts, const void *return_address)
{
    const struct call call = {__builtin_frame_address(0), return_address};
    const uint32_t id = accounts && !accounts->busy ? stack_accounts_charge(accounts, call, 0)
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
    loader_lock_after_fork();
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

void stacks_release(uint32_t receipt, int64_t amount)
{
    if (receipt != NO_RECEIPT)
        stacks_adjust(counters_accounts(), receipt, -amount);
}
