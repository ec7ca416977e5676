#include "analysis/sites/recurring.h"

/* A spell is at most the longer of these: shares of the rise, and of the whole run. */
enum { RISE_DIVISOR = 5, RUN_DIVISOR = 7 };

static bool gains_once(const struct stack_record *record, const struct stack *stack, int64_t from,
                       int64_t to)
{
    int64_t high = stack->before, first = 0, last = 0;

    for (size_t i = 0; i < stack->change_count; i++) {
        const int64_t tick = record->checkpoints[stack->changes[i].checkpoint];
        const int64_t level = stack->changes[i].level;

        if (tick <= from) {
            high = level;
        } else if (tick <= to && level > high) {
            high = level;
            first = first ? first : tick;
            last = tick;
        }
    }
    return first &&
           (last - first < (to - from) / RISE_DIVISOR ||
            last - first < record->checkpoints[record->checkpoint_count - 1] / RUN_DIVISOR);
}

void recurring_keep(struct stack_set *set, int64_t from, int64_t to)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->count; i++)
        if (!gains_once(set->record, set->stacks[i], from, to))
            set->stacks[kept++] = set->stacks[i];
    set->count = kept;
}
