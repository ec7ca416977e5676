#include "analysis/series/trend.h"

#include <math.h>

enum { MOST_BLOCKS = 32, FEWEST_BLOCKS = 4, REFITS = 4, WIDENING_GAIN = 2 };

struct floors {
    int count;
    double time[MOST_BLOCKS], value[MOST_BLOCKS], residual[MOST_BLOCKS];
};

static double mean(const double *numbers, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += numbers[i];
    return sum / count;
}

static double sum_of_squares(const double *numbers, int count)
{
    double centre = mean(numbers, count), sum = 0;
    for (int i = 0; i < count; i++)
        sum += (numbers[i] - centre) * (numbers[i] - centre);
    return sum;
}

double line_fit(const double *time, const double *value, int count, double *residuals)
{
    double mean_time = mean(time, count), mean_value = mean(value, count), products = 0;
    for (int i = 0; i < count; i++)
        products += (time[i] - mean_time) * (value[i] - mean_value);

    double slope = products / sum_of_squares(time, count);
    for (int i = 0; i < count; i++)
        residuals[i] = value[i] - mean_value - slope * (time[i] - mean_time);
    return slope;
}

/* The point of each block that lies lowest under a line of this slope. Empty blocks give none. */
static void find_floors(const struct curve *curve, double from, int blocks, double slope,
                        struct floors *floors)
{
    int i = curve_point_at(curve, from) + 1;

    floors->count = 0;
    for (int block = 1; block <= blocks; block++) {
        double end = curve->length - (curve->length - from) * (blocks - block) / blocks;
        int low = i;
        for (; i < curve->count && curve->time[i] <= end; i++)
            if (curve->value[i] - curve->value[low] <= slope * (curve->time[i] - curve->time[low]))
                low = i;
        if (low < i) {
            floors->time[floors->count] = curve->time[low];
            floors->value[floors->count++] = curve->value[low];
        }
    }
}

/* The quantile of Student's t that is as rare as a normal deviate, approximately. */
static double student(double sigmas, double freedom)
{
    return sqrt(freedom * expm1(sigmas * sigmas * (freedom - 1.5) / pow(freedom - 1, 2)));
}

static double successive_squares(const struct floors *floors)
{
    double sum = 0;
    for (int i = 1; i < floors->count; i++)
        sum += pow(floors->residual[i] - floors->residual[i - 1], 2);
    return sum;
}

/* The slope's standard error if departures from the line add up, as those of a random leak do. */
static double error_of_walk(const struct floors *floors, double span)
{
    return sqrt(successive_squares(floors) * floors->count / (floors->count - 2)) / span;
}

/* The same if they fade, as noise does. Neighbours that stray together count as fewer points. */
static double error_of_noise(const struct floors *floors)
{
    double squares = sum_of_squares(floors->residual, floors->count);
    if (squares == 0)
        return 0;

    double correlation = 1 - successive_squares(floors) / (2 * squares);
    correlation += (2 + 4 * correlation) / floors->count; /* a short series understates it */
    correlation = fmin(fmax(correlation, 0), 0.99);
    return sqrt(squares / (floors->count - 2) / sum_of_squares(floors->time, floors->count) *
                (1 + correlation) / (1 - correlation));
}

/* How far a random walk would scatter about its own line, if it moved as this curve does. */
static double scatter_of_walk(const struct curve *curve, double from, double slope)
{
    double squares = 0;
    for (int i = curve_point_at(curve, from) + 1; i < curve->count; i++) {
        double drift = slope * (curve->time[i] - curve->time[i - 1]);
        squares += pow(curve->value[i] - curve->value[i - 1] - drift, 2);
    }
    return sqrt(squares / 15);
}

static struct trend fit_blocks(const struct curve *curve, double from, int blocks, double fall,
                               double sigmas)
{
    struct trend trend = {0};
    struct floors floors;

    /* Which point is lowest depends on the slope, and the slope on the points. */
    for (int i = 0; i < REFITS; i++) {
        find_floors(curve, from, blocks, trend.slope, &floors);
        if (floors.count < FEWEST_BLOCKS)
            return (struct trend){.margin = INFINITY};
        trend.slope = line_fit(floors.time, floors.value, floors.count, floors.residual);
    }

    double scatter = sqrt(sum_of_squares(floors.residual, floors.count) / (floors.count - 2));
    trend.span = floors.time[floors.count - 1] - floors.time[0];
    trend.in_noise =
        fall > 0 && scatter <= fall && scatter <= 0.4 * scatter_of_walk(curve, from, trend.slope);
    trend.margin = error_of_walk(&floors, trend.span);
    if (trend.in_noise)
        trend.margin = fmin(trend.margin, error_of_noise(&floors));
    trend.margin *= student(sigmas, floors.count - 2);
    return trend;
}

struct trend trend_fit(const struct curve *curve, double from, double sigmas)
{
    double middle = (from + curve->length) / 2;
    double fall = fmin(curve_largest_fall(curve, from, middle),
                       curve_largest_fall(curve, middle, curve->length));
    struct trend best = {.margin = INFINITY};
    double needed = INFINITY;

    /* Few points can line up by chance, so each widening must do much better than the last. */
    for (int blocks = MOST_BLOCKS; blocks >= FEWEST_BLOCKS; blocks /= 2) {
        struct trend trend = fit_blocks(curve, from, blocks, fall, sigmas);
        if (trend.margin < needed) {
            best = trend;
            needed = trend.margin;
        }
        needed /= WIDENING_GAIN;
    }
    return best;
}
