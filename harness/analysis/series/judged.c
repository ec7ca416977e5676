#include "analysis/series/judged.h"

#include "support/json.h"

enum { SERIES_POINTS = 256 };

json_t *metric_json(const struct judgement *judgement)
{
    json_t *metric =
        json_pack("{s:s, s:o, s:[oo], s:I, s:I}", "verdict", verdict_name(judgement->verdict),
                  "slope", json_measured(judgement->slope), "interval",
                  json_measured(judgement->slope_low), json_measured(judgement->slope_high),
                  "retained", (json_int_t)judgement->retained, "peak", (json_int_t)judgement->peak);

    if (judgement->verdict == VERDICT_GROWING)
        json_object_set_new(metric, "shape", json_string(growth_shape_name(judgement->shape)));
    else if (judgement->verdict == VERDICT_INCONCLUSIVE)
        json_object_set_new(metric, "reason", json_string(doubt_describe(judgement->doubt)));
    else if (judgement->within_capacity)
        json_object_set_new(metric, "within_capacity", json_true());
    else if (judgement->verdict == VERDICT_BOUNDED)
        json_object_set_new(metric, "settled_at", json_integer(judgement->settled_at));
    if (verdict_passes(judgement->verdict))
        json_object_set_new(metric, "floor", json_measured(judgement->floor));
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

json_t *series_json(const struct sketch *series)
{
    struct sample points[SERIES_POINTS + 3];
    size_t count = thin(series, points);
    json_t *iterations = json_array(), *values = json_array();

    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i + 1 < count && points[i - 1].value == points[i].value &&
            points[i + 1].value == points[i].value)
            continue;
        json_array_append_new(iterations, json_integer(points[i].iteration));
        json_array_append_new(values, json_integer(points[i].value - series->before));
    }
    return json_pack("{s:I, s:o, s:o}", "start", (json_int_t)series->before, "iterations",
                     iterations, "values", values);
}
