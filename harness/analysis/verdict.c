#include "analysis/verdict.h"

#include <math.h>

enum { BLOCKS = 32, MIN_GROWING = 8 };

static double largest_fall(const double *floors, int from)
{
    double high = floors[from], worst = 0;
    for (int j = from; j < BLOCKS; j++) {
        high = fmax(high, floors[j]);
        worst = fmax(worst, high - floors[j]);
    }
    return worst;
}

/* The lowest sample of each block of iterations. An empty block repeats the one before it. */
static void block_floors(const struct sketch *series, double *floors)
{
    uint32_t i = 0;
    for (int j = 0; j < BLOCKS; j++) {
        double end = (double)series->last.iteration * (j + 1) / BLOCKS, low = INFINITY;
        for (; i < series->count && series->points[i].iteration <= end; i++)
            low = fmin(low, series->points[i].value);
        floors[j] = isfinite(low) ? low : j ? floors[j - 1] : series->first.value;
    }
}

static double late_slope(const struct sketch *series)
{
    const struct sample *last = &series->points[series->count - 1], *middle = last;
    while (middle > series->points && middle->iteration > last->iteration / 2)
        middle--;
    if (middle == last)
        return 0;
    return (double)(last->value - middle->value) / (last->iteration - middle->iteration);
}

struct judgement verdict_judge(const struct sketch *series, const struct verdict_options *options)
{
    struct judgement result = {.verdict = VERDICT_INCONCLUSIVE, .doubt = DOUBT_TOO_SHORT};
    if (series->count == 0)
        return result;
    result.retained = series->last.value - series->before;
    result.peak = series->peak - series->before;
    int64_t n = series->last.iteration;
    if (n < MIN_GROWING)
        return result;

    double f[BLOCKS];
    block_floors(series, f);
    double noise = largest_fall(f, 15), rise = f[31] - f[15], largest_step = 0;
    int rising_quarters = 0;
    for (int j = 16; j < BLOCKS; j++)
        largest_step = fmax(largest_step, f[j] - f[j - 1]);
    for (int j = 15; j < 31; j += 4)
        rising_quarters += f[j + 4] > f[j];

    if (rising_quarters >= 3 && f[31] > f[27] && rise - largest_step > 3 * noise) {
        result.verdict = VERDICT_GROWING;
        result.slope = result.slope_low = result.slope_high = late_slope(series);
    } else if (n >= VERDICT_MIN_ITERATIONS) {
        int from = f[31] - f[15] <= 2 * noise ? 15 : 23;
        result.floor = (fmax(0, f[31] - f[from]) + 3 * noise + options->quantum) /
                       (n * (31.0 - from) / BLOCKS);
        if (f[31] - f[from] > 2 * noise) {
            result.doubt = DOUBT_ISOLATED_STEPS;
        } else if (noise > 0 && result.floor > options->max_floor) {
            result.doubt = DOUBT_TOO_NOISY;
        } else {
            result.slope_high = result.floor;
            result.verdict =
                f[31] - series->first.value > 2 * noise ? VERDICT_BOUNDED : VERDICT_FLAT;
            for (uint32_t i = 0; i < series->count; i++)
                if (series->points[i].value < f[31] - 2 * noise)
                    result.settled_at = series->points[i].iteration + 1;
        }
    }
    return result;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"flat", "bounded", "inconclusive", "growing"};
    return names[verdict];
}

const char *growth_shape_name(enum growth_shape shape)
{
    static const char *const names[] = {"linear", "steps", "accelerating"};
    return names[shape];
}

const char *doubt_describe(enum doubt doubt)
{
    static const char *const clauses[] = {
        [DOUBT_TOO_SHORT] = "the run is too short to judge",
        [DOUBT_TOO_NOISY] = "the series is so noisy that it could hide growth",
        [DOUBT_STOPPED_RECENTLY] = "the rise stopped too recently to trust",
        [DOUBT_SLOWING] = "the rise is slowing but has not stopped",
        [DOUBT_ISOLATED_STEPS] = "it rose in a few isolated steps, which may or may not recur",
    };
    return clauses[doubt];
}
