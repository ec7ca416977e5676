#include "analysis/series/teardown.h"

#include <stdbool.h>

enum { LEAST_PATIENCE = 3, PATIENCE_DIVISOR = 16 };

/* Is the end below all of the stretch that led to the top? Noise is not. */
static bool falls_through_floor(const struct sketch *series, int top, int stretch)
{
    int64_t lowest = series->last.value;

    for (int i = top + 1; i < (int)series->count; i++)
        lowest = series->points[i].value < lowest ? series->points[i].value : lowest;
    for (int i = top; i >= 0 && i > top - stretch; i--)
        if (series->points[i].value <= lowest)
            return false;
    return true;
}

/* Climbs the fall backwards from the end, until the series has stopped rising for a while. */
int64_t teardown_start(const struct sketch *series, double share)
{
    const int count = (int)series->count;
    const int patience =
        count / PATIENCE_DIVISOR > LEAST_PATIENCE ? count / PATIENCE_DIVISOR : LEAST_PATIENCE;
    const double earliest_pause = (1 - share) * (double)series->last.iteration;
    int top = count - 1, waited = 0;

    for (int i = count - 2; i >= 0 && waited < patience; i--) {
        const struct sample *point = &series->points[i];
        if (point->value > series->points[top].value) {
            top = i;
            waited = 0;
        } else if (point->value < series->points[top].value ||
                   (double)point->iteration < earliest_pause) {
            waited++;
        }
    }

    /* A series that falls for most of the run is not being torn down: that is how it behaves. */
    if (top < 0 || (double)series->points[top].iteration < 0.75 * earliest_pause ||
        !falls_through_floor(series, top, LEAST_PATIENCE))
        return series->last.iteration;
    return series->points[top].iteration;
}

void teardown_cut(struct sketch *series, int64_t iteration)
{
    if (series->count == 0 || iteration >= series->last.iteration)
        return;
    while (series->count > 1 && series->points[series->count - 1].iteration > iteration)
        series->count--;
    series->last = series->points[series->count - 1];
}
