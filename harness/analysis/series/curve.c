#include "analysis/series/curve.h"

#include <math.h>

enum {
    NOISE_BLOCKS = 32,
    SPARE_POINTS = 64, /* a curve with this many can do without its last */
    OUTLIERS = 2,
};

static void find_what_is_kept(struct curve *curve)
{
    double low = INFINITY;
    for (int i = curve->count - 1; i >= 0; i--)
        curve->kept[i] = low = fmin(low, curve->value[i]);

    /* A series that has fallen before may fall again, by a little more than it ever did. */
    double fall = curve_largest_fall(curve, curve->length / 2, curve->length);
    double ceiling = fmax(curve->kept[curve_point_at(curve, curve->length * 7 / 8)],
                          curve->kept[curve->count - 1] - 1.5 * fall);
    curve->trusted = curve->count;
    while (curve->kept[curve->trusted - 1] > ceiling)
        curve->trusted--;

    /* A step that is far larger than any fall stays in view, even when it is the last point. */
    if (curve->trusted < curve->count &&
        curve->kept[curve->trusted] - curve->kept[curve->trusted - 1] > 3 * fall)
        curve->trusted++;
}

void curve_from_sketch(struct curve *curve, const struct sketch *sketch)
{
    int64_t origin = sketch->first.iteration - 1;
    int64_t buckets = sketch_bucket(sketch, sketch->last.iteration) -
                      sketch_bucket(sketch, sketch->first.iteration) + 1;

    /* The last iteration is often special: it writes a checkpoint, or tears everything down. */
    curve->count = (int)sketch->count - (sketch->count >= SPARE_POINTS);
    curve->length = (double)(sketch->last.iteration - origin);
    curve->sparse = sketch->count < buckets;
    for (int i = 0; i < curve->count; i++) {
        curve->time[i] = (double)(sketch->points[i].iteration - origin);
        /* A gauge may span the whole range of an int64_t, and a long double holds any of them. */
        curve->value[i] = (double)((long double)sketch->points[i].value - sketch->first.value);
    }
    find_what_is_kept(curve);
}

static double jump_at(const struct curve *curve, int point)
{
    return curve->kept[point] - curve->kept[point - 1];
}

static double gap_before(const struct curve *curve, int point)
{
    return curve->time[point] - curve->time[point - 1];
}

static double rate_at(const struct curve *curve, int point)
{
    return point > 0 && point < curve->count ? jump_at(curve, point) / gap_before(curve, point)
                                             : INFINITY;
}

/* A jump, less whatever was growing on both sides of it and so during it too. */
static double excess_at(const struct curve *curve, int point)
{
    if (point == 0)
        return 0;
    double steady = fmin(rate_at(curve, point - 1), rate_at(curve, point + 1));
    return jump_at(curve, point) - steady * gap_before(curve, point);
}

double curve_remove_outlying_jumps(struct curve *curve, double from)
{
    int largest[OUTLIERS + 1] = {0}; /* points, the largest excess first */

    for (int i = curve_point_at(curve, from) + 1; i < curve->count; i++) {
        for (int rank = 0, point = i; rank <= OUTLIERS; rank++) {
            if (excess_at(curve, point) > excess_at(curve, largest[rank])) {
                int displaced = largest[rank];
                largest[rank] = point;
                point = displaced;
            }
        }
    }

    double churn = curve_largest_fall(curve, curve->length / 2, curve->length), error = 0;
    double ordinary = fmax(excess_at(curve, largest[OUTLIERS]), churn);
    for (int rank = 0; rank < OUTLIERS; rank++) {
        double excess = excess_at(curve, largest[rank]);
        if (excess <= 2 * ordinary)
            break;
        for (int i = largest[rank]; i < curve->count; i++)
            curve->value[i] -= excess;
        error += 2 * churn;
    }
    find_what_is_kept(curve);
    return error;
}

int curve_point_at(const struct curve *curve, double time)
{
    int low = 0, high = curve->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (curve->time[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double curve_kept_at(const struct curve *curve, double time)
{
    int i = curve_point_at(curve, time);
    if (i + 1 == curve->count || time <= curve->time[i])
        return curve->kept[i];
    return curve->kept[i] +
           jump_at(curve, i + 1) * (time - curve->time[i]) / gap_before(curve, i + 1);
}

double curve_horizon(const struct curve *curve)
{
    return curve->time[curve->trusted - 1];
}

double curve_largest_fall(const struct curve *curve, double from, double to)
{
    double high = -INFINITY, fall = 0;
    for (int i = curve_point_at(curve, from); i < curve->count && curve->time[i] <= to; i++) {
        high = fmax(high, curve->value[i]);
        fall = fmax(fall, high - curve->value[i]);
    }
    return fall;
}

double curve_noise(const struct curve *curve, double from)
{
    double high = -INFINITY, fall = 0;
    for (int i = curve_point_at(curve, from) + 1; i < curve->count;) {
        double block = ceil(curve->time[i] * NOISE_BLOCKS / curve->length), low = INFINITY;
        for (; i < curve->count && curve->time[i] * NOISE_BLOCKS / curve->length <= block; i++)
            low = fmin(low, curve->value[i]);
        high = fmax(high, low);
        fall = fmax(fall, high - low);
    }
    return fall;
}
