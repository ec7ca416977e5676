/* A look record, through to what it says of each stack. */
#include "fuzz.h"

#include "record/look_reader.h"
#include "support/memory.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct stack some[32];
    const struct stack_record stacks = {.stacks = some, .stack_count = COUNT_OF(some)};
    struct look_record looks = look_record_read(fuzz_file(data, size), INT64_MAX);

    FUZZ_REQUIRE(looks.earlier.iteration < looks.later.iteration || looks.later.iteration == 0);
    check_look(&looks.earlier, &stacks);
    check_look(&looks.later, &stacks);
    look_record_free(&looks);
    return 0;
}
