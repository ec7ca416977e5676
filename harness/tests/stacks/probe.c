/* Part of a test build of the tracker: lets a program do what a probe of a library does. */
#include "tracker/stacks/stacks.h"

EXPORTED uint32_t probe_charge(const char *metric, int64_t amount);
EXPORTED void probe_release(uint32_t receipt, int64_t amount);

uint32_t probe_charge(const char *metric, int64_t amount)
{
    return stacks_charge(metric, amount);
}

void probe_release(uint32_t receipt, int64_t amount)
{
    stacks_release(receipt, amount);
}
