#include "fit/result.h"

#include "analysis/series/judged.h"
#include "analysis/series/teardown.h"
#include "fit/column_names.h"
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

static const char *advice_for(enum doubt doubt)
{
    if (doubt == DOUBT_TOO_SHORT)
        return "log at least 16 rows";
    if (doubt == DOUBT_TOO_NOISY)
        return "log a longer run";
    return "log a longer run, or give the size of the cache with --capacity";
}

static struct result_metric metric_of(const struct table_series *series,
                                      const struct result_axis *axis, struct judgement judgement)
{
    struct result_metric metric = judged_metric(series->name, &judgement, axis, series->scale);

    metric.unit = !series->unit ? "count" : strcmp(series->unit, "B") ? series->unit : "bytes";
    if (judgement.verdict == VERDICT_INCONCLUSIVE)
        metric.advice = advice_for(judgement.doubt);
    metric.falling = series->negated;
    metric.series = judged_series(&series->sketch, axis, series->scale);
    return metric;
}

/*
 * A monitor that outlives the program logs a fall, which hides all growth before it. A process of
 * size 0 has ended, so the series is cut there. Any other fall may be the program's own doing.
 */
static struct judgement judge(struct table_series *series, const struct table_axis *axis,
                              const struct fit_limits *limits, struct texts *notes)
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
    texts_add(notes, "%s grows until %s %s, and then falls %s.", series->name, axis->unit,
              format_number(x_at(axis, (double)top)).text,
              ended ? "to 0, which is taken for the end of the process"
                    : "for good; if the program ended there, leave out the later rows");
    if (ended)
        *series = before_fall;
    return ended ? part : whole;
}

static void doubt(struct result_metric *metric, const char *reason, const char *advice)
{
    metric->verdict = VERDICT_INCONCLUSIVE;
    metric->reason = reason;
    metric->advice = advice;
    metric->floor = metric->settled_at = (struct optional){0};
}

/*
 * A collector's heap does this by design. A process that gives nearly all its memory back has more
 * likely been restarted, and then its lowest points say nothing of its growth.
 */
static void weigh_climbs(struct result_metric *metric, const struct table_series *series,
                         struct texts *notes)
{
    const struct climbs *climbs = &series->climbs;

    if (climbs->count == 0 || !verdict_passes(metric->verdict) || metric->within_capacity)
        return;
    texts_add(notes,
              "%s climbs %lld times, as high as %s%s%s, and falls back in between. If those falls "
              "are restarts, each run grows.",
              series->name, (long long)climbs->count + 1, format_number(climbs->highest).text,
              series->unit ? " " : "", series->unit ? series->unit : "");
    if (name_is_process_size(series->name))
        doubt(metric, "it climbs and starts again, as a job that is restarted does",
              "give the rows of one run");
}

static bool falls_steadily(struct table_series series, const struct table_axis *axis,
                           const struct fit_limits *limits)
{
    const struct sketch *sketch = &series.sketch;
    const struct verdict_options options = options_for(&series, axis, limits);
    struct sketch negative = {0};

    sketch_start(&negative, -sketch->first.value);
    for (uint32_t i = 0; i < sketch->count; i++)
        sketch_add(&negative, sketch->points[i].iteration, -sketch->points[i].value);
    return verdict_judge(&negative, &options).verdict == VERDICT_GROWING;
}

/* A name that says nothing is taken for memory in use. Where that decides, the user is told. */
static void note_unknown_names(struct result *result, const struct series_table *table,
                               const struct fit_limits *limits)
{
    struct texts rising = {0};
    const char *amount = NULL;

    for (size_t i = 0; i < table->count; i++) {
        const enum meaning meaning = name_meaning(table->series[i].name);
        if (meaning == MEANS_AMOUNT || meaning == MEANS_FREE)
            amount = amount ? amount : table->series[i].name;
        else if (result->metrics.items[i].verdict == VERDICT_GROWING)
            texts_add(&rising, "%s", table->series[i].name);
    }
    if (amount && rising.count > 0)
        texts_add(
            &result->notes,
            "Nothing names these as memory: %s. If they are not, choose with --column, such as %s.",
            texts_join(rising, ", "), amount);
    for (size_t i = 0; !amount && verdict_passes(result->verdict) && i < table->count; i++)
        if (falls_steadily(table->series[i], &table->axis, limits))
            texts_add(&result->notes,
                      "%s falls steadily. If it is memory that is left, that is growth: name its "
                      "column `free`.",
                      table->series[i].name);
}

struct result *result_from_table(const struct series_table *table, const struct fit_limits *limits)
{
    const struct table_axis *axis = &table->axis;
    struct result *result = result_new(VERDICT_FLAT);
    int64_t last = 0;

    result->x =
        (struct result_axis){axis->name, axis->unit, .origin = x_at(axis, 0), .step = axis->step};
    if (axis->name)
        texts_add(&result->notes, "x is %s; --x chooses another column, or none.", axis->name);
    for (size_t i = 0; i < table->notes.count; i++)
        texts_add(&result->notes, "%s", table->notes.items[i]);
    for (size_t i = 0; i < table->count; i++) {
        struct table_series series = table->series[i];
        const struct judgement judgement = judge(&series, axis, limits, &result->notes);
        struct result_metric *metric = LIST_PUSH(result->metrics);

        *metric = metric_of(&series, &result->x, judgement);
        weigh_climbs(metric, &series, &result->notes);
        if (name_meaning(series.name) == MEANS_USED_OR_FREE && verdict_passes(metric->verdict) &&
            falls_steadily(series, axis, limits))
            doubt(metric, "it falls steadily, which is growth if it is memory that is left",
                  "name it `free` or `used`");
        if (series.negated)
            texts_add(
                &result->notes,
                "%s is memory that is left, so its figures and chart are of how far it falls.",
                series.name);
        if (metric->verdict > result->verdict)
            result->verdict = metric->verdict;
        last = series.sketch.last.iteration > last ? series.sketch.last.iteration : last;
    }
    note_unknown_names(result, table, limits);
    result->iterations = axis_position(&result->x, (double)last);
    result_finish(result);
    return result;
}
