#include "analysis/series/verdict.h"

#include "analysis/series/curve.h"
#include "analysis/series/rises.h"
#include "analysis/series/trend.h"
#include "support/memory.h"

#include <math.h>

enum {
    FEWEST_GROWING = 8, /* samples */
    FEWEST_RUNAWAY = 3,
    FEWEST_UNDER_NOISE = 64,
    FEWEST_RISES = 5, /* fewer, at no fixed pace, could all be one-time allocations */
    ONE_TIME_STEPS = 2,
    FEWEST_PAUSES = 3,      /* a stretch with room for fewer may measure a single burst */
    SHORTEST_STILLNESS = 4, /* iterations */
    SHORT_RUN = 256,        /* a shorter one may hide as much in all as one this long */
    FULL_CACHE_FLOOR = 16,  /* a full cache passes with this many times the usual floor */
    SMALLEST_OBJECT = 16,   /* bytes; a smaller rise is a text that has gained a digit */
};

/* As shares of the run. */
static const double WARM_UP = 1.0 / 16;
static const double STILLNESS = 0.15;
static const double RECENT = 1.0 / 3; /* a pool or a table that stepped earlier would have again */
static const double FIRST_QUARTER = 0.25, HALF = 0.5, LAST_QUARTER = 0.75;

/* A series wanders both ways, so a change must be this many times its noise or resolution. */
static const double CLEAR = 2;
static const double HALF_A_UNIT = 0.5;   /* less than any real rise, more than any rounding error */
static const double CACHE_WOBBLE = 0.25; /* of its churn: a full cache's high moves this much */

/* As shares of a slope. */
static const double ROUNDING_ERROR = 1e-9;
static const double RESULT_PRECISION = 1e-6; /* a result keeps seven digits */

/* A steady rise is centred at 0.5. It may fall just short, and further by a few standard errors. */
static const double STEADY_CENTRE = 0.48, CENTRE_SIGMAS = 2.5;

/* Growth accelerates if each part of the run's second half gains this much more than the last. */
enum { RUN_PARTS = 8 };
static const double ACCELERATION = 1.03;

/* A shorter stretch has less to go on, so it gives the slope only if its margin shrinks to this. */
static const double STRAIGHTER = 0.7;

/* Two steps need only roughly fit a pool, or a table that grows by 1.5, 2 or 4 times. */
static const double PERIOD_SLACK = 1.1, LOG_RATIO_SLACK = 0.2;
static const double LEAST_TABLE_FACTOR = 1.4, MOST_TABLE_FACTOR = 4.5;

/* A rare leak may strike this many times as often as it did in the run. */
static const double RARE_STRIKES = 4;

/* How sure each use of a trend must be, as normal deviates. */
static const double GROWTH_SIGMAS = 4.5, SUSPICION_SIGMAS = 3;
static const double FLOOR_SIGMAS = 4, INTERVAL_SIGMAS = 3;

/*
 * Growth is looked for from each of these starts to the end of the run, since a cache that filled
 * early can hide it. The less of the run a stretch covers, the more evenly it must rise.
 */
static const struct stretch {
    double start, lowest_centre;
} STRETCHES[] = {{WARM_UP, 0.25}, {FIRST_QUARTER, 0.3}, {HALF, 0.38}, {LAST_QUARTER, 0.45}};

struct evidence {
    const struct verdict_options *options;
    struct curve curve;
    double tolerance;  /* a smaller rise is no rise */
    double churn;      /* the largest fall in the second half */
    double resolution; /* the least change that the metric can be trusted to show */

    /* A cache that filled well before the end, and has churned under that high since. */
    bool full_cache;
    double headroom; /* how far under; its floor can creep that much as its contents change */
};

/* How far a series that had filled by `time` has stayed under its earlier high since. */
static double room_under_high(const struct curve *curve, double time, double churn)
{
    int split = curve_point_at(curve, time);
    double high[2] = {-INFINITY, -INFINITY};

    for (int i = 0; i < curve->count; i++)
        high[i > split] = fmax(high[i > split], curve->value[i]);
    return curve->kept[split] >= CLEAR * churn ? high[0] - high[1] : -INFINITY;
}

static void weigh(struct evidence *evidence)
{
    const struct curve *curve = &evidence->curve;
    double slack = (double)evidence->options->slack;

    evidence->tolerance =
        CLEAR * curve_noise(curve, FIRST_QUARTER * curve->length) + slack + HALF_A_UNIT;
    evidence->resolution = (double)evidence->options->quantum + slack;

    double churn = curve_largest_fall(curve, HALF * curve->length, curve->length);
    double since_half = room_under_high(curve, HALF * curve->length, churn);
    double since_two_thirds = room_under_high(curve, curve->length * 2 / 3, churn);
    evidence->churn = churn;
    evidence->full_cache = since_half >= -CACHE_WOBBLE * churn || since_two_thirds > 0;
    evidence->headroom = fmin(fmax(since_half, 0), churn);
}

static void set_growing(struct judgement *result, enum growth_shape shape, double slope,
                        double margin)
{
    /* Rounding, here or in a result, must not blur a whole slope or lose the true one. */
    if (margin + fabs(slope - round(slope)) < ROUNDING_ERROR * slope) {
        slope = round(slope);
        margin = 0;
    } else {
        margin = fmax(margin, RESULT_PRECISION * slope);
    }
    result->verdict = VERDICT_GROWING;
    result->shape = shape;
    result->slope = slope;
    result->slope_low = fmax(0, slope - margin);
    result->slope_high = slope + margin;
}

static bool rises_steadily(const struct evidence *evidence, const struct stretch *stretch)
{
    const struct curve *curve = &evidence->curve;
    double from = stretch->start * curve->length;
    struct rises rises = rises_find(curve, from, evidence->tolerance);
    if (rises.count < FEWEST_RISES || !rises_continue(&rises, curve->length))
        return false;

    struct balance balance = rises_balance(curve, from);
    return balance.centre >=
           fmax(stretch->lowest_centre, STEADY_CENTRE - CENTRE_SIGMAS * balance.error);
}

static bool climbs(const struct evidence *evidence, struct trend trend)
{
    return trend.slope > trend.margin &&
           trend.slope * trend.span > CLEAR * evidence->resolution + evidence->headroom;
}

/* Growth that is too small to stand out as rises, but tilts the floor under the noise. */
static bool rises_under_noise(const struct evidence *evidence, const struct stretch *stretch)
{
    const struct curve *curve = &evidence->curve;
    double from = stretch->start * curve->length;
    struct trend trend = trend_fit(curve, from, GROWTH_SIGMAS);
    if (!trend.in_noise || !climbs(evidence, trend))
        return false;

    /* A few points can line up by chance, so they must climb clear of the noise. */
    if (curve->count - curve_point_at(curve, from) < FEWEST_UNDER_NOISE &&
        trend.slope * trend.span < CLEAR * evidence->churn + evidence->headroom)
        return false;

    struct trend late = trend_fit(curve, LAST_QUARTER * curve->length, SUSPICION_SIGMAS);
    return late.slope + late.margin >= trend.slope - trend.margin;
}

static bool accelerates(const struct curve *curve)
{
    double width = curve_horizon(curve) / RUN_PARTS, previous = 0;
    for (int part = RUN_PARTS / 2; part < RUN_PARTS; part++) {
        double gain = curve_kept_at(curve, (part + 1) * width) - curve_kept_at(curve, part * width);
        if (gain <= ACCELERATION * previous)
            return false;
        previous = gain;
    }
    return true;
}

static enum growth_shape shape_of(const struct evidence *evidence, struct trend trend)
{
    const struct curve *curve = &evidence->curve;
    double from = curve->length - trend.span;
    double churn = curve_largest_fall(curve, from, curve->length);
    struct rises rises = rises_find(curve, from, evidence->tolerance + CLEAR * churn);

    if (rises.sharp && rises.longest_pause > 0)
        return SHAPE_STEPS;
    bool straight = trend.margin < RESULT_PRECISION * trend.slope;
    return !straight && accelerates(curve) ? SHAPE_ACCELERATING : SHAPE_LINEAR;
}

/* The slope of the stretch that is straightest, which leaves out whatever filled before it. */
static struct trend measure_slope(const struct evidence *evidence)
{
    const struct curve *curve = &evidence->curve;
    struct rises rises = rises_find(curve, FIRST_QUARTER * curve->length, evidence->tolerance);
    struct trend best = {.margin = INFINITY};

    for (size_t i = 0; i < COUNT_OF(STRETCHES); i++) {
        double from = STRETCHES[i].start * curve->length;
        if (STRETCHES[i].start > HALF && rises.sharp &&
            curve->length - from < FEWEST_PAUSES * rises.longest_pause)
            break;
        struct trend trend = trend_fit(curve, from, INTERVAL_SIGMAS);
        if (trend.slope > 0 && trend.margin < STRAIGHTER * best.margin)
            best = trend;
    }
    if (isinf(best.margin)) {
        best.span = curve_horizon(curve) - curve->time[0];
        best.slope = best.margin = (curve->kept[curve->trusted - 1] - curve->kept[0]) / best.span;
    }
    return best;
}

static bool find_growth(const struct evidence *whole, struct judgement *result)
{
    double slope, margin;
    if (staircase_find(&whole->curve, whole->tolerance, &slope, &margin)) {
        set_growing(result, SHAPE_STEPS, slope, margin);
        return true;
    }

    struct evidence evidence = *whole;
    double leftover = curve_remove_outlying_jumps(&evidence.curve, WARM_UP * whole->curve.length);
    weigh(&evidence);
    evidence.headroom += leftover;
    evidence.tolerance += leftover / FEWEST_RISES;
    for (size_t i = 0; i < COUNT_OF(STRETCHES); i++) {
        const struct stretch *stretch = &STRETCHES[i];
        if (rises_steadily(&evidence, stretch) ||
            (stretch->start <= HALF && rises_under_noise(&evidence, stretch))) {
            struct trend trend = measure_slope(&evidence);
            set_growing(result, shape_of(&evidence, trend), trend.slope, trend.margin);
            return true;
        }
    }
    return false;
}

/* Two steps that could be the first of a pool's equal ones, or of a table's growing ones. */
static bool could_recur(const struct rises *rises)
{
    double period = PERIOD_SLACK * (rises->latest.start - rises->previous.start);
    double factor = rises->latest.size / rises->previous.size;
    bool pool = fabs(log(factor)) < LOG_RATIO_SLACK && rises->previous.start <= period;
    bool table = factor > LEAST_TABLE_FACTOR && factor < MOST_TABLE_FACTOR &&
                 fabs(log(factor * rises->previous.start / rises->latest.start)) < LOG_RATIO_SLACK;

    return (pool || table) && rises->still <= period * factor;
}

/* Whether the rises are over. If not, says why they may not be. */
static bool has_settled(const struct evidence *evidence, const struct rises *rises,
                        enum doubt *doubt)
{
    double length = evidence->curve.length;
    bool long_enough = rises->still >= fmax(STILLNESS * length, SHORTEST_STILLNESS);

    if (rises->count == 0)
        return true;
    if (rises->episodes > 0 && rises->episodes <= ONE_TIME_STEPS && rises->brief) {
        *doubt = DOUBT_ISOLATED_STEPS;
        return long_enough && !(rises->episodes == 2 && could_recur(rises));
    }
    if (rises->count < FEWEST_RISES)
        *doubt = DOUBT_ISOLATED_STEPS;
    else
        *doubt = rises_continue(rises, length) ? DOUBT_SLOWING : DOUBT_STOPPED_RECENTLY;
    return long_enough && rises_ended(rises, length);
}

/* The steady growth that could hide after `settled`; infinite if there is a sign of some. */
static double detection_floor(const struct evidence *evidence, double settled)
{
    const struct curve *curve = &evidence->curve;
    double floor = INFINITY;

    for (size_t i = 0; i < COUNT_OF(STRETCHES); i++) {
        double from = fmax(settled, STRETCHES[i].start * curve->length);
        int first = curve_point_at(curve, from);
        double span = curve->time[curve->count - 1] - curve->time[first];
        if (span > 0 && curve->value[curve->count - 1] == curve->value[first] &&
            curve_largest_fall(curve, from, curve->length) == 0)
            return fmin(floor, evidence->resolution / span);

        if (climbs(evidence, trend_fit(curve, from, SUSPICION_SIGMAS))) {
            if (STRETCHES[i].start >= HALF)
                return INFINITY;
            continue; /* it may be the end of a fill */
        }
        struct trend trend = trend_fit(curve, from, FLOOR_SIGMAS);
        floor =
            fmin(floor, fmax(0, trend.slope) + trend.margin + evidence->resolution / trend.span);
    }
    return floor;
}

/* Whether the series ends as it was well before the end, with no change in between. */
static bool ends_exactly_still(const struct curve *curve, double settled)
{
    double from = fmax(settled, LAST_QUARTER * curve->length);
    return curve_largest_fall(curve, from, curve->length) == 0;
}

static void set_passed(struct judgement *result, const struct evidence *evidence,
                       const struct sketch *series, double settled, double floor)
{
    const struct curve *curve = &evidence->curve;
    double level = curve->kept[curve_point_at(curve, fmax(settled, HALF * curve->length))];

    result->floor = result->slope_high = floor;
    result->verdict = level > evidence->tolerance ? VERDICT_BOUNDED : VERDICT_FLAT;
    if (result->verdict == VERDICT_BOUNDED) {
        int i = 0;
        while (curve->value[i] < level || curve->kept[i] < level - evidence->tolerance)
            i++;
        result->settled_at = i > 0 && !curve->sparse ? series->points[i - 1].iteration + 1
                                                     : series->points[i].iteration;
    }
}

static void look_for_pass(const struct evidence *evidence, const struct sketch *series,
                          struct judgement *result)
{
    const struct curve *curve = &evidence->curve;
    double tolerance =
        fmax(evidence->tolerance, evidence->full_cache ? CACHE_WOBBLE * evidence->churn : 0);
    struct rises rises = rises_find(curve, WARM_UP * curve->length, tolerance);

    /* A drift of a few times the noise is for the trend to judge. */
    if (!rises.sharp && rises.count < FEWEST_RISES)
        rises = (struct rises){0};
    if (!has_settled(evidence, &rises, &result->doubt))
        return;

    double floor = detection_floor(evidence, rises.end);
    double limit = evidence->options->max_floor *
                   fmax(SHORT_RUN / curve->length, evidence->full_cache ? FULL_CACHE_FLOOR : 1);
    if (isinf(floor) || (floor > limit && !ends_exactly_still(curve, rises.end))) {
        result->doubt = DOUBT_TOO_NOISY;
        return;
    }

    /* Rises that were forgiven as noise could be a leak all the same. */
    double from = fmax(rises.end, FIRST_QUARTER * curve->length), horizon = curve_horizon(curve);
    floor = fmax(floor,
                 (curve_kept_at(curve, horizon) - curve_kept_at(curve, from)) / (horizon - from));

    /* What happened once after the warm-up could be a leak that strikes rarely. */
    if (rises.episodes > 0)
        floor += RARE_STRIKES * rises.episodes * rises.latest.size / rises.still;
    if (rises.episodes > 0 && rises.brief && rises.end > RECENT * curve->length)
        result->recent_step = rises.latest.size;
    set_passed(result, evidence, series, rises.end, floor);
}

/* How much a series gained by one or two steps within its leeway, however late; else 0. */
static double gain_within_leeway(const struct evidence *evidence)
{
    const struct curve *curve = &evidence->curve;
    double from = WARM_UP * curve->length;
    double gain = curve->kept[curve->trusted - 1] - curve->kept[curve_point_at(curve, from)];
    struct rises rises = rises_find(curve, from, fmax(evidence->tolerance, SMALLEST_OBJECT - 1));
    bool under_way = rises.end - rises.latest.start > rises.still;

    if (gain > (double)evidence->options->leeway || under_way || rises.count > rises.episodes ||
        rises.episodes > ONE_TIME_STEPS || !rises.brief ||
        (rises.episodes == ONE_TIME_STEPS && could_recur(&rises)))
        return 0;
    return gain;
}

/* Such steps are taken for noise, so the floor rises by what they could hide. */
static void look_for_pass_within_leeway(const struct evidence *exact, const struct sketch *series,
                                        struct judgement *result)
{
    double gain = gain_within_leeway(exact);
    struct evidence evidence = *exact;
    struct judgement lenient = *result;

    if (gain == 0)
        return;
    evidence.tolerance += gain;
    evidence.resolution += RARE_STRIKES * gain;
    look_for_pass(&evidence, series, &lenient);
    if (verdict_passes(lenient.verdict)) {
        set_passed(result, exact, series, curve_horizon(&exact->curve), lenient.floor);
        result->recent_step = gain;
    }
}

/* All that a handful of samples can show. */
static bool rises_at_every_sample(const struct evidence *evidence)
{
    const struct curve *curve = &evidence->curve;
    for (int i = 1; i < curve->count; i++)
        if (curve->value[i] - curve->value[i - 1] <= evidence->tolerance)
            return false;
    return true;
}

/* Too few samples for a fit: the mean step, give or take the one that is furthest from it. */
static void set_runaway(struct judgement *result, const struct curve *curve)
{
    int last = curve->count - 1;
    double slope = (curve->value[last] - curve->value[0]) / (curve->time[last] - curve->time[0]);
    double margin = 0;

    for (int i = 1; i <= last; i++)
        margin = fmax(margin, fabs(curve->value[i] - curve->value[i - 1] - slope));
    set_growing(result, SHAPE_LINEAR, slope, margin);
}

/* The user knows that the cache is larger than this run could fill. */
static void apply_capacity(const struct evidence *evidence, const struct sketch *series,
                           struct judgement *result)
{
    if (result->verdict == VERDICT_INCONCLUSIVE) {
        struct trend trend = measure_slope(evidence);
        result->slope_high = fmax(0, trend.slope) + fabs(trend.margin);
    }
    result->verdict = VERDICT_BOUNDED;
    result->within_capacity = true;
    result->slope_high = fmax(result->slope_high, evidence->resolution / evidence->curve.length);
    result->floor = result->slope_high;
    result->settled_at = series->last.iteration;
}

static int64_t saturated_difference(int64_t a, int64_t b)
{
    int64_t difference;
    if (__builtin_sub_overflow(a, b, &difference))
        return a > b ? INT64_MAX : INT64_MIN;
    return difference;
}

void judgement_set_amounts(struct judgement *judgement, const struct sketch *series)
{
    judgement->retained = saturated_difference(series->last.value, series->before);
    judgement->peak = saturated_difference(series->peak, series->before);
}

struct judgement verdict_judge(const struct sketch *series, const struct verdict_options *options)
{
    struct judgement result = {.verdict = VERDICT_INCONCLUSIVE, .doubt = DOUBT_TOO_SHORT};

    judgement_set_amounts(&result, series);
    if (series->count < (options->runaway ? FEWEST_RUNAWAY : FEWEST_GROWING))
        return result;

    struct evidence evidence = {.options = options};
    curve_from_sketch(&evidence.curve, series);
    weigh(&evidence);

    bool within_capacity = options->capacity > 0 && result.peak <= options->capacity;
    if (series->count < VERDICT_MIN_ITERATIONS) {
        if (within_capacity || !rises_at_every_sample(&evidence))
            return result;
        if (series->count < FEWEST_GROWING)
            set_runaway(&result, &evidence.curve);
        else
            find_growth(&evidence, &result);
        return result;
    }
    if (!find_growth(&evidence, &result))
        look_for_pass(&evidence, series, &result);
    if (result.verdict == VERDICT_INCONCLUSIVE && result.doubt == DOUBT_ISOLATED_STEPS)
        look_for_pass_within_leeway(&evidence, series, &result);
    if (within_capacity && !verdict_passes(result.verdict))
        apply_capacity(&evidence, series, &result);
    return result;
}

const char *doubt_describe(enum doubt doubt)
{
    static const char *const clauses[] = {
        [DOUBT_TOO_SHORT] = "the run is too short to judge",
        [DOUBT_TOO_NOISY] = "the series is so noisy that it could hide growth",
        [DOUBT_STOPPED_RECENTLY] = "the rise stopped too recently to trust",
        [DOUBT_SLOWING] = "the rise is slowing but has not stopped",
        [DOUBT_ISOLATED_STEPS] = "it rose in a few isolated steps, which may or may not recur",
        [DOUBT_LATE_RISE] = "it began to rise only towards the end",
        [DOUBT_SMALL_RISE] = "it rises steadily, but so far by no more than a small cache would",
        [DOUBT_VAST_RESERVE] = "it is filling memory that was reserved earlier, and is vast",
        [DOUBT_HIDDEN_HEAP] = "it rises in a runtime's own heap, where garbage looks like a leak",
    };
    return clauses[doubt];
}
