#include "analysis/series/judged.h"

#include "support/units.h"

enum { SERIES_POINTS = 256 };

static double amount(int64_t level, double scale)
{
    return round_measured((double)level / scale);
}

struct result_metric judged_metric(const char *name, const struct judgement *judgement,
                                   const struct result_axis *axis, double scale)
{
    struct result_metric metric = {
        .name = name,
        .verdict = judgement->verdict,
        .slope = axis_rate(axis, judgement->slope / scale),
        .interval = numbers_pair(axis_rate(axis, judgement->slope_low / scale),
                                 axis_rate(axis, judgement->slope_high / scale)),
        .retained = amount(judgement->retained, scale),
        .peak = amount(judgement->peak, scale),
    };

    if (verdict_passes(judgement->verdict))
        metric.course = judgement->course;
    else if (judgement->to > 0)
        metric.rose = numbers_pair(axis_position(axis, (double)judgement->from),
                                   axis_position(axis, (double)judgement->to));
    if (judgement->verdict == VERDICT_GROWING)
        metric.shape = judgement->shape;
    else if (judgement->verdict == VERDICT_INCONCLUSIVE)
        metric.reason = doubt_describe(judgement->doubt);
    else if (judgement->within_caches)
        metric.within_caches = true;
    else if (judgement->within_capacity)
        metric.within_capacity = true;
    else if (judgement->verdict == VERDICT_BOUNDED)
        metric.settled_at = known(axis_position(axis, (double)judgement->settled_at));
    if (verdict_passes(judgement->verdict))
        metric.floor = known(axis_rate(axis, judgement->floor / scale));
    return metric;
}

static size_t thin(const struct sketch *series, struct sample points[static SERIES_POINTS + 3])
{
    int64_t width = series->last.iteration / SERIES_POINTS + 1;
    size_t count = 0;

    points[count++] = (struct sample){0, series->before};
    if (series->count == 0)
        return count;
    points[count++] = series->first;
    for (const struct sample *point = series->points; point < series->points + series->count;
         point++) {
        struct sample *last = &points[count - 1];
        if (point->iteration <= last->iteration || point->iteration >= series->last.iteration)
            continue;
        if (count == 2 || point->iteration / width != last->iteration / width)
            points[count++] = *point;
        else if (point->value <= last->value)
            *last = *point;
    }
    if (series->last.iteration > series->first.iteration)
        points[count++] = series->last;
    return count;
}

struct result_series judged_series(const struct sketch *series, const struct result_axis *axis,
                                   double scale)
{
    struct sample points[SERIES_POINTS + 3];
    const size_t count = thin(series, points);
    struct result_series thinned = {.start = amount(series->before, scale)};

    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i + 1 < count && points[i - 1].value == points[i].value &&
            points[i + 1].value == points[i].value)
            continue;
        *LIST_PUSH(thinned.iterations) = axis_position(axis, (double)points[i].iteration);
        *LIST_PUSH(thinned.values) = amount(points[i].value - series->before, scale);
    }
    return thinned;
}
