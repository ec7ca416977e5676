#include "analysis/series/rises.h"

#include "analysis/series/trend.h"

#include <math.h>

/* As shares of the run. */
static const double ONE_RISE = 1.0 / 32;
static const double SHORTEST_PAUSE = 1.0 / 64;

enum {
    BALANCE_BLOCKS = 16,
    LARGEST_TABLE_FACTOR = 4,
    MOST_STAIRS = SKETCH_BUCKETS / 2,
};

static void note_pause(struct rises *rises, double pause)
{
    rises->second_longest_pause =
        fmax(rises->second_longest_pause, fmin(pause, rises->longest_pause));
    rises->longest_pause = fmax(rises->longest_pause, pause);
}

struct rises rises_find(const struct curve *curve, double from, double tolerance)
{
    struct rises rises = {.sharp = true, .brief = true};
    int first = curve_point_at(curve, from);
    double level = curve->kept[first], latest = curve->time[first], counted = -INFINITY;
    double pauses = 0, squared_pauses = 0;

    for (int i = first + 1; i < curve->trusted; i++) {
        double size = curve->kept[i] - level, pause = curve->time[i - 1] - latest;
        if (size <= tolerance)
            continue;

        if (rises.count > 0) {
            note_pause(&rises, pause);
            pauses += pause;
            squared_pauses += pause * pause;
        }
        if (pause >= SHORTEST_PAUSE * curve->length) {
            rises.episodes++;
            rises.previous = rises.latest;
            rises.latest = (struct episode){.start = curve->time[i]};
        }
        if (rises.episodes > 0) {
            rises.latest.size += size;
            rises.brief &= curve->time[i] - rises.latest.start <= ONE_RISE * curve->length;
        }
        if (curve->time[i] - counted >= ONE_RISE * curve->length) {
            rises.count++;
            counted = curve->time[i];
        }
        rises.sharp &= curve->kept[i] - curve->kept[i - 1] > tolerance;
        rises.total += size;
        rises.end = latest = curve->time[i];
        level = curve->kept[i];
    }
    rises.still = curve_horizon(curve) - rises.end;
    rises.regular = squared_pauses >= 0.9 * pauses * rises.longest_pause;
    return rises;
}

bool rises_continue(const struct rises *rises, double run_length)
{
    /* One long pause is no habit, so the second longest has a say too. */
    double usual = fmin(rises->longest_pause, 2 * rises->second_longest_pause);
    return rises->still <= (rises->regular ? 2 : 3) * usual + SHORTEST_PAUSE * run_length;
}

bool rises_ended(const struct rises *rises, double run_length)
{
    /* Jumps at random times can pause for very long. A drift only seems to pause. */
    bool erratic = rises->sharp && rises->still < run_length / 2;
    return rises->still >= (erratic ? 12 : 4) * rises->longest_pause;
}

struct balance rises_balance(const struct curve *curve, double from)
{
    double width = (curve_horizon(curve) - from) / BALANCE_BLOCKS;
    double total = 0, moment = 0, roughness = 0, gains[BALANCE_BLOCKS];

    for (int i = 0; i < BALANCE_BLOCKS; i++) {
        gains[i] =
            curve_kept_at(curve, from + (i + 1) * width) - curve_kept_at(curve, from + i * width);
        total += gains[i];
        moment += gains[i] * (i + 0.5) / BALANCE_BLOCKS;
        if (i >= 2) /* second differences, so that a smooth slowing is not taken for chance */
            roughness += pow(gains[i] - 2 * gains[i - 1] + gains[i - 2], 2) / 6;
    }
    if (total <= 0)
        return (struct balance){0};
    return (struct balance){moment / total, sqrt(roughness / 12) / total};
}

/* The foot of each step, the latest first. */
struct stairs {
    int count;
    double time[MOST_STAIRS], level[MOST_STAIRS], size[MOST_STAIRS];
    double blur; /* how far off a time can be */
};

static double largest_jump(const struct curve *curve, double from)
{
    double largest = 0;
    for (int i = curve_point_at(curve, from) + 1; i < curve->trusted; i++)
        largest = fmax(largest, curve->kept[i] - curve->kept[i - 1]);
    return largest;
}

static bool alike(double a, double b, double factor)
{
    return a <= b * factor && b <= a * factor;
}

static double stair_rate(const struct stairs *stairs, int i)
{
    return (stairs->level[i - 1] - stairs->level[i]) / (stairs->time[i - 1] - stairs->time[i]);
}

/* Whether the stair at `i`, which is earlier than those before it, belongs to their pattern. */
static bool keeps_pace(const struct stairs *stairs, int i)
{
    if (i == 0)
        return true;
    double width = stairs->time[i - 1] - stairs->time[i];
    double factor = stairs->size[i - 1] / stairs->size[i];
    if (factor < 0.9 || factor > 1.1 * LARGEST_TABLE_FACTOR)
        return false;
    return i == 1 ||
           (alike(factor, stairs->size[0] / stairs->size[1], 1.25) &&
            alike(stair_rate(stairs, i), stair_rate(stairs, 1), 1.05 + 2 * stairs->blur / width));
}

/* False if a jump in the last three quarters of the run breaks the pattern. */
static bool collect_stairs(const struct curve *curve, double smallest, struct stairs *stairs)
{
    int later = curve->count + 1;

    stairs->count = 0;
    stairs->blur = 0;
    for (int i = curve->trusted - 1; i > 0; i--) {
        double size = curve->kept[i] - curve->kept[i - 1];
        double gap = curve->time[i] - curve->time[i - 1];
        if (size <= smallest)
            continue;

        /* With no gaps in the series, a sketch keeps the very iteration before a step. */
        int k = stairs->count;
        stairs->time[k] = curve->time[i - 1] + (curve->sparse ? gap / 2 : 0);
        stairs->level[k] = curve->kept[i - 1];
        stairs->size[k] = size;
        stairs->blur = fmax(stairs->blur, gap - 1);
        if (later - i < 2 || !keeps_pace(stairs, k))
            return curve->time[i] < curve->length / 4;
        later = i;
        stairs->count++;
    }
    return true;
}

bool staircase_find(const struct curve *curve, double tolerance, double *slope, double *margin)
{
    double largest = largest_jump(curve, curve->length / (LARGEST_TABLE_FACTOR + 1));
    double smallest = fmax(tolerance, largest / (1.25 * pow(LARGEST_TABLE_FACTOR, 2)));
    struct stairs stairs;

    if (!collect_stairs(curve, smallest, &stairs) || stairs.count < 3)
        return false;

    double residuals[MOST_STAIRS], worst = 0;
    double rate = line_fit(stairs.time, stairs.level, stairs.count, residuals);
    double span = stairs.time[0] - stairs.time[stairs.count - 1];
    double last_width = (stairs.time[0] - stairs.time[1]) * stairs.size[0] / stairs.size[1];
    if (span < curve->length / 6 ||
        curve_horizon(curve) - stairs.time[0] > 1.1 * last_width + 2 * stairs.blur)
        return false;

    for (int i = 0; i < stairs.count; i++)
        worst = fmax(worst, fabs(residuals[i]));
    *slope = rate;
    *margin = (3 * worst + (curve->sparse ? rate * stairs.blur : 0)) / span;
    return true;
}
