#include "fit/result.h"

#include "analysis/teardown.h"
#include "fit/column_names.h"
#include "analysis/series/judged.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

/* A noisy log passes if all that it could hide is this share of its level. */
static const double NEGLIGIBLE = 0.01;

/* The share of a log that a monitor may have written after the program ended. */
static const double AFTERMATH = 0.75;

/* Bytes, as the sketch holds them. */
static int64_t to_samples(const struct table_series *series, double bytes)
{
    double unit = series->unit ? size_suffix_scale(series->unit) : 1;
    return (int64_t)fmin(ceil(bytes / unit * series->scale), 4e18);
}

static struct verdict_options options_for(const struct table_series *series,
                                          const struct table_axis *axis,
                                          const struct fit_limits *limits)
{
    const struct sketch *sketch = &series->sketch;
    struct verdict_options options = VERDICT_EXACT_BYTES;
    double length = (double)(sketch->last.iteration - sketch->first.iteration + 1);
    double steps = axis->iterations ? length * axis->step : (double)series->rows;
    double least = series->unit ? series->scale / size_suffix_scale(series->unit)
                                : series->scale * series->resolution;

    options.quantum = limits->quantum
                          ? to_samples(series, (double)limits->quantum)
                          : (int64_t)fmin(ceil(series->resolution * series->scale), 4e18);
    options.capacity = to_samples(series, (double)limits->capacity);
    options.max_floor =
        fmax(options.max_floor * least * steps, NEGLIGIBLE * fabs((double)sketch->last.value)) /
        length;
    return options;
}

/* Iterations keep their numbers. Time counts from the first row. */
static double x_at(const struct table_axis *axis, double iteration)
{
    return (axis->iterations ? axis->origin : 0) + iteration * axis->step;
}

static json_t *scaled(const json_t *number, double factor, double offset)
{
    double value = offset + factor * json_number_value(number);
    return json_is_integer(number) && value == round(value) && fabs(value) < 4e18
               ? json_integer((json_int_t)value)
               : json_measured(value);
}

/* Converts a number or an array of them, if the object has it. */
static void convert(json_t *object, const char *key, double factor, double offset)
{
    json_t *member = json_object_get(object, key), *number;
    size_t index;

    json_array_foreach (member, index, number)
        json_array_set_new(member, index, scaled(number, factor, offset));
    if (json_is_number(member)) /* last, since this frees it */
        json_object_set_new(object, key, scaled(member, factor, offset));
}

static const char *advice_for(enum doubt doubt)
{
    if (doubt == DOUBT_TOO_SHORT)
        return "log at least 16 rows";
    if (doubt == DOUBT_TOO_NOISY)
        return "log a longer run";
    return "log a longer run, or give the size of the cache with --capacity";
}

static json_t *table_metric_json(const struct table_series *series, const struct table_axis *axis,
                                 struct judgement judgement)
{
    double per_step = series->scale * axis->step;
    judgement.slope /= per_step;
    judgement.slope_low /= per_step;
    judgement.slope_high /= per_step;
    judgement.floor /= per_step;

    json_t *metric = metric_json(&judgement), *points = series_json(&series->sketch);
    convert(metric, "retained", 1 / series->scale, 0);
    convert(metric, "peak", 1 / series->scale, 0);
    convert(metric, "settled_at", axis->step, x_at(axis, 0));
    convert(points, "start", 1 / series->scale, 0);
    convert(points, "values", 1 / series->scale, 0);
    convert(points, "iterations", axis->step, x_at(axis, 0));

    const char *unit = !series->unit ? "count" : strcmp(series->unit, "B") ? series->unit : "bytes";
    json_object_set_new(metric, "unit", json_string(unit));
    if (judgement.verdict == VERDICT_INCONCLUSIVE)
        json_object_set_new(metric, "advice", json_string(advice_for(judgement.doubt)));
    json_object_set_new(metric, "series", points);
    return metric;
}

/*
 * A monitor that outlives the program logs a fall, which hides all growth before it. A process of
 * size 0 has ended, so the series is cut there. Any other fall may be the program's own doing.
 */
static struct judgement judge(struct table_series *series, const struct table_axis *axis,
                              const struct fit_limits *limits, struct string_list *notes)
{
    struct verdict_options options = options_for(series, axis, limits);
    const struct judgement whole = verdict_judge(&series->sketch, &options);
    const int64_t top = teardown_start(&series->sketch, AFTERMATH);
    if (whole.verdict == VERDICT_GROWING || top == series->sketch.last.iteration)
        return whole;

    struct table_series before_fall = *series;
    teardown_cut(&before_fall.sketch, top);
    options = options_for(&before_fall, axis, limits);
    const struct judgement part = verdict_judge(&before_fall.sketch, &options);
    if (part.verdict != VERDICT_GROWING)
        return whole;

    const bool ended = series->sketch.last.value == 0 && name_is_process_size(series->name);
    string_list_take(
        notes, xasprintf("%s grows until %s %s, and then falls %s.", series->name, axis->unit,
                         format_number(x_at(axis, (double)top)).text,
                         ended ? "to 0, which is taken for the end of the process"
                               : "for good; if the program ended there, leave out the later rows"));
    if (ended)
        *series = before_fall;
    return ended ? part : whole;
}

json_t *result_from_table(const struct series_table *table, const struct fit_limits *limits,
                          enum verdict *worst)
{
    const struct table_axis *axis = &table->axis;
    json_t *metrics = json_object();
    struct string_list notes = {0};
    int64_t last = 0;

    if (axis->name)
        string_list_take(&notes,
                         xasprintf("x is %s; --x chooses another column, or none.", axis->name));
    string_list_add_all(&notes, &table->notes);
    *worst = VERDICT_FLAT;
    for (size_t i = 0; i < table->count; i++) {
        struct table_series series = table->series[i];
        const struct judgement judgement = judge(&series, axis, limits, &notes);

        json_object_set_new(metrics, series.name, table_metric_json(&series, axis, judgement));
        *worst = judgement.verdict > *worst ? judgement.verdict : *worst;
        last = series.sketch.last.iteration > last ? series.sketch.last.iteration : last;
    }

    json_t *result =
        json_pack("{s:i, s:s, s:I, s:{s:s?, s:s}, s:o, s:o}", "format", RESULT_FORMAT, "verdict",
                  verdict_name(*worst), "iterations", (json_int_t)last, "x", "column", axis->name,
                  "unit", axis->unit, "notes", json_text_list(&notes), "metrics", metrics);
    convert(result, "iterations", axis->step, x_at(axis, 0));
    string_list_free(&notes);
    return result;
}
