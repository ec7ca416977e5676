/* A look record, through to what it says of each stack. */
#include "fuzz.h"

#include "analysis/holders/fates.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static void check_look(const struct look *look, const struct stack_record *stacks)
{
    for (size_t i = 0; i < stacks->stack_count; i++) {
        const struct look_entries entries = look_entries_of(look, stacks, &stacks->stacks[i]);

        for (const struct look_entry *at = entries.items; at < entries.items + entries.count;
             at++) {
            FUZZ_REQUIRE(look_stack(stacks, at->stack) == &stacks->stacks[i]);
            FUZZ_REQUIRE(at->amount.bytes >= 0 && at->amount.blocks >= 0);
            FUZZ_REQUIRE(at->kind != LOOK_ENTRY_HELD || at->held.path_length <= LOOK_PATH_LENGTH);
        }
    }
}

static struct trace trace_in_hdf5(void *context, const struct stack *stack)
{
    static const struct module module = {.name = "libhdf5.so.310"};
    static const struct frame frame = {.module = &module};
    const struct trace trace = {xmalloc(sizeof(struct frame *)), 1, NULL};

    (void)context, (void)stack;
    trace.frames[0] = &frame;
    return trace;
}

static void check_fates(const struct look_record *looks, const struct stack_record *stacks)
{
    struct stack_set all = {.record = stacks};

    for (size_t i = 0; i < stacks->stack_count; i++)
        stack_set_add(&all, &stacks->stacks[i]);

    const struct cache_findings found =
        fates_in_caches(&all, looks, (struct tracer){trace_in_hdf5, NULL});
    FUZZ_REQUIRE(found.inside.count + found.rest.count == all.count && isfinite(found.doubt));
    free(fates_losing(&found.rest, looks).stacks);
    free(found.inside.stacks);
    free(found.rest.stacks);
    free(all.stacks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct stack some[32];
    const struct stack_record stacks = {.stacks = some, .stack_count = COUNT_OF(some)};
    struct look_record looks = look_record_read(fuzz_file(data, size), INT64_MAX);

    FUZZ_REQUIRE(looks.earlier.iteration < looks.later.iteration || looks.later.iteration == 0);
    check_look(&looks.earlier, &stacks);
    check_look(&looks.later, &stacks);
    check_fates(&looks, &stacks);
    look_record_free(&looks);
    return 0;
}
