#include "analysis/series/climb.h"

#include <math.h>

enum { JUMP = 3 };             /* spans */
enum { COARSE = 4, FINE = 8 }; /* parts of a rise */

/* No part of a steady rise gains so little of the usual. A pace so much higher is another stage. */
static const double LEAST_PART = 0.25, OTHER_PACE = 3;

/* Each quarter gains at most this much of the last, as a logarithm does and a square root does not.
 */
static const double DYING = 0.73;

int climb_length(struct climb climb)
{
    return climb.last - climb.first;
}

static double gain_between(const struct view *view, int first, int last)
{
    return view->kept[last] - view->kept[first];
}

void view_cut_into_parts(const struct view *view, int first, int last, int parts, double *gains)
{
    for (int part = 0; part < parts; part++)
        gains[part] = gain_between(view, first + (last - first) * part / parts,
                                   first + (last - first) * (part + 1) / parts);
}

/* The most that is gained within a few spans. */
static double largest_jump(const struct view *view, int first, int last)
{
    double largest = 0;

    for (int span = first; span + JUMP <= last; span++)
        largest = fmax(largest, gain_between(view, span, span + JUMP));
    return largest;
}

/* A much faster rise is another stage, unless it is a single jump. */
static bool has_faster_part(const struct view *view, int first, int last, double usual)
{
    for (int part = 0; part < COARSE; part++) {
        const int from = first + (last - first) * part / COARSE;
        const int to = first + (last - first) * (part + 1) / COARSE;
        const double jump = part > 0 ? largest_jump(view, from - 1, to) : 0;

        if (gain_between(view, from, to) - jump > OTHER_PACE * usual)
            return true;
    }
    return false;
}

/* 0 unless the rise is steady. A short one must be so in finer parts, since steps may line up. */
static double steady_gain(const struct view *view, int first, int last)
{
    double gains[FINE];

    view_cut_into_parts(view, first, last, COARSE, gains);
    if (fmin(gains[0], gains[1]) > OTHER_PACE * fmax(gains[2], gains[3]) ||
        fmin(gains[2], gains[3]) > OTHER_PACE * fmax(gains[0], gains[1]))
        return 0;
    sort_few(gains, COARSE);

    const double usual = (gains[1] + gains[2]) / 2;
    if (gains[0] <= LEAST_PART * usual || has_faster_part(view, first, last, usual))
        return 0;
    view_cut_into_parts(view, first, last, FINE, gains);
    sort_few(gains, FINE);
    if (last - first < HALF && gains[1] <= LEAST_PART * usual * COARSE / FINE)
        return 0;
    return fmin(COARSE * usual, gain_between(view, first, last));
}

int view_longest_loan(const struct view *view, double amount)
{
    int longest = 0, start = 0;
    double height = 0;

    for (int span = 0; span <= view->last; span++) {
        const double above = view->floors->value[span] - view->kept[span];
        if (above > 0) {
            height = fmax(height, above);
            continue;
        }
        if (height >= amount && span - start > longest)
            longest = span - start;
        start = span;
        height = 0;
    }
    return longest;
}

struct climb climb_trim(const struct view *view, struct climb climb)
{
    const double trifle = climb.gain / FLOOR_SPANS / 2;
    const struct climb whole = climb;

    while (gain_between(view, whole.first, climb.first + 1) < trifle)
        climb.first++;
    while (gain_between(view, climb.last - 1, whole.last) < trifle)
        climb.last--;
    return climb;
}

struct climb climb_longest(const struct view *view, int last)
{
    for (int first = 0; last - first >= LATE; first++) {
        const double gain = steady_gain(view, first, last);
        if (gain > 0)
            return (struct climb){first, last, gain};
    }
    return (struct climb){0};
}

int climb_longest_pause(const struct view *view, struct climb climb)
{
    int longest = 0;

    for (int span = climb.first, start = span; span <= climb.last; span++) {
        if (gain_between(view, start, span) > climb.gain / FLOOR_SPANS)
            start = span;
        longest = span - start > longest ? span - start : longest;
    }
    return longest;
}

double view_left_to_gain(const struct view *view, int last)
{
    double quarters[4], halves[2], step = 0;

    view_cut_into_parts(view, 0, last, 4, quarters);
    view_cut_into_parts(view, 3 * last / 4, last, 2, halves);

    /* Of a staircase, a quarter may get one step fewer by chance. */
    for (int span = 3 * last / 4; span < last; span++)
        step = fmax(step, gain_between(view, span, span + 1) - quarters[3] / 8);
    if (quarters[2] >= DYING * quarters[1] || quarters[3] + step >= DYING * quarters[2])
        return INFINITY;

    /* A leak that follows a faster stage also slows, but then goes straight on. */
    const double ratio = quarters[3] / quarters[2];
    if (ratio < 0.5 && halves[1] > (1 + sqrt(ratio)) / 2 * halves[0])
        return INFINITY;
    return quarters[3] * ratio / (1 - ratio);
}

int climb_release(const struct view *view, struct climb climb)
{
    int start = 0;

    for (int span = climb.last + 1; span <= WHOLE; span++) {
        const double released = view->kept[climb.last] - view->floors->value[span];

        if (released <= climb.gain / FLOOR_SPANS)
            start = 0;
        else if (!start)
            start = span;
        if (released > climb.gain / 2)
            return start;
    }
    return 0;
}

int climb_end_of_rising(const struct view *view, struct climb climb, int release)
{
    const double *value = view->floors->value, pace = climb.gain / climb_length(climb);
    int end = climb.last;

    for (int span = end + 1; span <= (release ? release - 1 : WHOLE) && span - end <= JUMP; span++)
        if (value[span] - value[end] > OTHER_PACE * pace * (span - end))
            end = span;
    return end;
}

int climb_start_of_pace(const struct floors *floors, struct climb climb)
{
    const int middle = (climb.first + climb.last) / 2;
    const double late = floors_rate(floors, middle, climb.last).slope;
    int first = climb.first;

    for (; first < middle && late > 0; first++) {
        const double early = floors_rate(floors, first, first + LATE).slope;
        if (early <= OTHER_PACE * late && (early <= 0 || OTHER_PACE * early >= late))
            break;
    }
    return first;
}

enum growth_shape climb_shape(const struct floors *floors, struct climb climb)
{
    struct view view = {floors, .last = climb.last};
    double gains[4];

    floors_kept(floors, climb.last, view.kept);
    view_cut_into_parts(&view, climb.first, climb.last, 4, gains);
    if (DYING * gains[3] > gains[1] && gains[3] > gains[2] && gains[2] > gains[1] &&
        gains[1] > gains[0])
        return SHAPE_ACCELERATING;
    return climb_longest_pause(&view, climb) > climb_length(climb) / 8 ? SHAPE_STEPS : SHAPE_LINEAR;
}
