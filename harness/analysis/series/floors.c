#include "analysis/series/floors.h"

#include <math.h>
#include <stdbool.h>

enum { FEWEST_CORNERS = 3 };

/* Rates are taken over this share of a stretch: long against noise, and short against a jump. */
static const double LAG = 0.25;

void floors_from_sketch(struct floors *floors, const struct sketch *sketch)
{
    const struct sample *next = sketch->points, *end = next + sketch->count, *latest = next;

    floors->length = (double)sketch->last.iteration;
    for (int span = 0; span < FLOOR_SPANS; span++) {
        const double until = floors->length * (span + 1) / FLOOR_SPANS;
        const struct sample *lowest =
            next < end && (double)next->iteration <= until ? next : latest;

        for (; next < end && (double)next->iteration <= until; latest = next++)
            if (next->value <= lowest->value)
                lowest = next;
        floors->time[span] = (double)lowest->iteration;
        floors->value[span] = (double)lowest->value;
    }
}

int floors_span_of(const struct floors *floors, int64_t tick)
{
    return (int)fmin(FLOOR_SPANS - 1, FLOOR_SPANS * (double)tick / floors->length);
}

void floors_kept(const struct floors *floors, int last, double kept[static FLOOR_SPANS])
{
    double lowest = INFINITY;

    for (int span = last; span >= 0; span--)
        kept[span] = lowest = fmin(lowest, floors->value[span]);
}

void sort_few(double *values, int count)
{
    for (int i = 1; i < count; i++) {
        const double value = values[i];
        int place = i;

        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

/* The spans just before a rise; or only those that also end a pause. */
static int list_corners(const double *kept, int first, int last, bool after_pause, int *corners)
{
    int count = 0;

    for (int span = first; span < last; span++)
        if (kept[span] < kept[span + 1] &&
            (!after_pause || (span > 0 && kept[span - 1] == kept[span])))
            corners[count++] = span;
    return count;
}

/* The corners of a staircase, and the troughs of a sawtooth, lie on its true slope. */
static int find_corners(const struct floors *floors, int first, int last, int *corners)
{
    double kept[FLOOR_SPANS];

    floors_kept(floors, last, kept);

    int count = list_corners(kept, first, last, true, corners);
    if (count > FEWEST_CORNERS && 3 * (corners[count - 1] - corners[0]) >= 2 * (last - first))
        return count;
    count = list_corners(kept, first, last, false, corners);
    if (count < FEWEST_CORNERS) /* else the end is left out, as it may lie anywhere on a step */
        corners[count++] = last;
    return count;
}

struct floor_rate floors_rate(const struct floors *floors, int first, int last)
{
    int corners[FLOOR_SPANS] = {0}, count = 0;
    const int corner_count = find_corners(floors, first, last, corners);
    const double *time = floors->time, *value = floors->value;
    const double lag = LAG * (time[corners[corner_count - 1]] - time[corners[0]]);
    double rates[FLOOR_SPANS];

    for (int from = 0, to = 0; lag > 0 && to < corner_count;) {
        const int a = corners[from], b = corners[to];
        if (time[b] - time[a] < lag) {
            to++;
        } else {
            rates[count++] = (value[b] - value[a]) / (time[b] - time[a]);
            from++;
        }
    }
    if (count == 0)
        return (struct floor_rate){0};
    sort_few(rates, count);
    return (struct floor_rate){(rates[(count - 1) / 2] + rates[count / 2]) / 2, rates[count / 8],
                               rates[count - 1 - count / 8]};
}
