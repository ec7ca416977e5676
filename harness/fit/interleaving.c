#include "fit/interleaving.h"

#include <stdbool.h>

enum { FEWEST_RISES = 8, RARE = 8 /* times fewer than the rises */ };

void interleaving_add(struct interleaving *seen, double value)
{
    for (int count = 2; count <= MOST_INTERLEAVED && count <= seen->rows; count++) {
        struct turn_changes *changes = &seen->changes[count - 1][seen->rows % count];
        double previous = seen->recent[(seen->rows - count) % MOST_INTERLEAVED];
        changes->rises += value > previous;
        changes->falls += value < previous;
    }
    seen->recent[seen->rows++ % MOST_INTERLEAVED] = value;
}

/* In a single series, whatever it gains for good reaches every turn. */
static bool one_rises_alone(const struct turn_changes *changes, int count)
{
    int64_t most_rises = 0, fewest_changes = INT64_MAX;

    for (int i = 0; i < count; i++) {
        if (changes[i].falls * RARE <= changes[i].rises && changes[i].rises > most_rises)
            most_rises = changes[i].rises;
        if (changes[i].rises + changes[i].falls < fewest_changes)
            fewest_changes = changes[i].rises + changes[i].falls;
    }
    return most_rises >= FEWEST_RISES && fewest_changes * RARE <= most_rises;
}

int interleaving_series_count(const struct interleaving *seen)
{
    for (int count = 2; count <= MOST_INTERLEAVED; count++)
        if (one_rises_alone(seen->changes[count - 1], count))
            return count;
    return 1;
}
