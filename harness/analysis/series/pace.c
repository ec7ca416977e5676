#include "analysis/series/pace.h"

#include "support/sort.h"

#include <math.h>

enum { MIN_SLOWDOWN_ITERATIONS = 64, MIN_SLOWDOWN_NANOSECONDS = 20000000 };

/* Each quarter must be this much slower than the one before: a busy neighbour slows it once. */
static const double QUARTER_SLOWDOWN = 1.1, WHOLE_SLOWDOWN = 1.75;

struct sample pace_sample_at(const struct sketch *series, int64_t iteration)
{
    struct sample found = series->first;

    if (iteration >= series->last.iteration)
        return series->last;
    for (uint32_t i = 0; i < series->count && series->points[i].iteration <= iteration; i++)
        found = series->points[i];
    return found;
}

static double rate_between(struct sample from, struct sample to)
{
    int64_t span = to.iteration - from.iteration;
    return span > 0 ? (double)(to.value - from.value) / (double)span : 0;
}

double pace_rate_between(const struct sketch *series, int64_t from, int64_t to)
{
    return rate_between(pace_sample_at(series, from), pace_sample_at(series, to));
}

/* The lower quartile of the rates from sample to sample in one quarter of the loop, from 0. */
static double undisturbed_rate(const struct sketch *clock, int quarter)
{
    int64_t length = clock->last.iteration / 4, from = length * quarter;
    double rates[SKETCH_BUCKETS];
    size_t count = 0;

    for (uint32_t i = 1; i < clock->count; i++)
        if (clock->points[i].iteration > from && clock->points[i].iteration <= from + length)
            rates[count++] = rate_between(clock->points[i - 1], clock->points[i]);
    if (count == 0)
        return 0;
    sort_doubles(rates, count);
    return rates[count / 4];
}

struct pace pace_of_time(const struct sketch *clock)
{
    int64_t count = clock->last.iteration;
    double second = undisturbed_rate(clock, 1), third = undisturbed_rate(clock, 2);
    double fourth = undisturbed_rate(clock, 3);
    /* Only a rise that both halves of the comparison show. */
    double rise = fmax(0, fmin(third - second, fourth - third));

    return (struct pace){
        .iterations = (double)count,
        .total = (double)clock->last.value * 1e-9,
        .rate = fmax(0, pace_rate_between(clock, count / 2, count) + rise) * 1e-9,
        .acceleration = count >= 4 ? rise / ((double)count / 4) * 1e-9 : 0,
    };
}

static int64_t largest_step(const struct sketch *series, int64_t after)
{
    struct sample previous = series->first;
    int64_t largest = 0;

    for (uint32_t i = 0; i <= series->count; i++) {
        struct sample point = i < series->count ? series->points[i] : series->last;
        if (point.iteration > after && point.value - previous.value > largest)
            largest = point.value - previous.value;
        previous = point;
    }
    return largest;
}

struct pace pace_of_level(const struct sketch *series, bool growing)
{
    int64_t count = series->last.iteration;
    struct pace pace = {.iterations = (double)count};

    if (count < 4)
        return pace;

    double half = (double)count / 2;
    double early = pace_rate_between(series, count / 4, count / 2);
    double late = pace_rate_between(series, count / 2, count);
    pace.total = (double)(series->last.value - series->first.value - largest_step(series, 0));
    if (!growing) {
        pace.rate = fmax(0, late - (double)largest_step(series, count / 2) / half);
        return pace;
    }
    /* The two rates belong to three eighths and three quarters of the way. */
    pace.acceleration = late > 1.25 * early ? (late - fmax(0, early)) / (0.75 * half) : 0;
    pace.rate = fmax(0, fmax(late, early) + pace.acceleration * half / 2);
    return pace;
}

double pace_total_at(const struct pace *pace, double iterations)
{
    double more = iterations - pace->iterations;
    return pace->total + more * (pace->rate + pace->acceleration * more / 2);
}

double pace_reach(const struct pace *pace, double limit)
{
    double room = limit - pace->total;

    if (pace->rate == 0 && pace->acceleration == 0)
        return INFINITY;
    if (room <= 0)
        return pace->iterations;
    /* The root of the quadratic, in the form that holds without acceleration too. */
    double final_rate = sqrt(pace->rate * pace->rate + 2 * pace->acceleration * room);
    return pace->iterations + 2 * room / (pace->rate + final_rate);
}

bool pace_slows_down(const struct sketch *clock, double *early, double *late)
{
    double rates[4];

    if (clock->last.iteration < MIN_SLOWDOWN_ITERATIONS ||
        clock->last.value < MIN_SLOWDOWN_NANOSECONDS)
        return false;
    for (int quarter = 0; quarter < 4; quarter++) {
        rates[quarter] = undisturbed_rate(clock, quarter);
        if (quarter > 0 && rates[quarter] < QUARTER_SLOWDOWN * rates[quarter - 1])
            return false;
    }
    *early = rates[0] * 1e-9;
    *late = rates[3] * 1e-9;
    return rates[3] > WHOLE_SLOWDOWN * rates[0];
}
