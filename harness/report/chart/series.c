#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct series {
    struct point *points; /* with room for two more, which close the area under them */
    size_t count;
};

static struct series series_of(const json_t *metric)
{
    const json_t *json = json_object_get(metric, "series");
    const json_t *xs = json_object_get(json, "iterations"), *ys = json_object_get(json, "values");
    struct series series = {xcalloc(json_array_size(xs) + 2, sizeof(struct point)),
                            json_array_size(xs)};

    for (size_t i = 0; i < series.count; i++)
        series.points[i] = (struct point){json_number_value(json_array_get(xs, i)),
                                          json_number_value(json_array_get(ys, i))};
    return series;
}

bool chart_series_moves(const json_t *metric)
{
    const json_t *value;
    size_t index;

    json_array_foreach (json_object_get(json_object_get(metric, "series"), "values"), index, value)
        if (json_number_value(value) != 0)
            return true;
    return false;
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Where a line of this slope starts, to run through the later half, past any warm-up. */
static double fitted_start(const struct series *series, double slope)
{
    const struct point *later = series->points + series->count / 2;
    const size_t count = series->count - series->count / 2;
    double *starts = xcalloc(count, sizeof *starts);

    for (size_t i = 0; i < count; i++)
        starts[i] = later[i].y - slope * (later[i].x - series->points[0].x);
    qsort(starts, count, sizeof *starts, compare_doubles);

    const double median = starts[count / 2];
    free(starts);
    return median;
}

/* The slopes that the baseline would call the same. False if it has none for this metric. */
static bool baseline_band(const json_t *result, const char *name, double *low, double *high)
{
    const json_t *baseline = json_object_get(result, "baseline");
    const json_t *recorded = query_metric(baseline, name);
    const json_t *tolerances = json_object_get(baseline, "tolerances");
    double tolerance = json_number_at(tolerances, "slope");
    const double highest = json_number_at(recorded, "slope");
    const double lowest = json_number_at(recorded, "lowest_slope");

    if (!json_text_is(baseline, "match", "exact"))
        tolerance = fmax(tolerance, json_number_at(tolerances, "slope_elsewhere"));
    *high = highest * (1 + tolerance);
    *low = json_true_at(recorded, "intermittent")
               ? 0
               : (lowest > 0 ? lowest : highest) * (1 - tolerance);
    return recorded && (*high > 0 || query_metric_grows(query_metric(result, name)));
}

static void draw_measured(const struct canvas *canvas, const struct series *series)
{
    series->points[series->count] = (struct point){canvas->x.high, 0};
    series->points[series->count + 1] = (struct point){canvas->x.low, 0};
    canvas_draw_path(canvas, "area", series->points, series->count + 2);
    canvas_draw_path(canvas, "measured", series->points, series->count);
}

static void draw_plateau(const struct canvas *canvas, const json_t *metric)
{
    const double x = json_number_at(metric, "settled_at"), y = json_number_at(metric, "retained");

    canvas_draw_path(canvas, "plateau", (struct point[]){{x, 0}, {x, y}, {canvas->x.high, y}}, 3);
}

static void draw(FILE *stream, const json_t *result, const char *name, const struct series *series,
                 int height)
{
    const json_t *metric = query_metric(result, name);
    const double left = series->points[0].x, right = series->points[series->count - 1].x;
    const double slope = json_number_at(metric, "slope"), start = fitted_start(series, slope);
    double low_slope, high_slope, low = 0, high = 0;
    const bool banded = baseline_band(result, name, &low_slope, &high_slope);
    const struct point band[] = {{left, start},
                                 {right, start + high_slope * (right - left)},
                                 {right, start + low_slope * (right - left)},
                                 {left, start}};

    for (size_t i = 0; i < series->count; i++) {
        low = fmin(low, series->points[i].y);
        high = fmax(high, series->points[i].y);
    }

    const struct canvas canvas = {
        stream, axis_of_counts(left, right),
        axis_of_values(low, banded ? fmax(high, band[1].y) : high, metric), height};
    char *description = sentence_verdict(result, name);
    char *label = xasprintf("%ss", sentence_step(result));
    int keys = 0;

    canvas_open(&canvas, description);
    canvas_draw_y_axis(&canvas);
    canvas_draw_x_axis(&canvas, label);
    if (banded)
        canvas_draw_path(&canvas, "band", band, COUNT_OF(band));
    draw_measured(&canvas, series);
    canvas_draw_key(&canvas, &keys, "measured", "measured");
    if (json_text_is(metric, "verdict", "growing") || json_true_at(metric, "within_capacity")) {
        const struct point fit[] = {{left, start}, {right, start + slope * (right - left)}};
        canvas_draw_path(&canvas, "fit", fit, COUNT_OF(fit));
        canvas_draw_key(&canvas, &keys, "fit", "fit");
    } else if (json_text_is(metric, "verdict", "bounded")) {
        draw_plateau(&canvas, metric);
        canvas_draw_key(&canvas, &keys, "plateau", "plateau");
    }
    if (banded)
        canvas_draw_key(&canvas, &keys, "band", "baseline");
    canvas_close(&canvas);
    free(label);
    free(description);
}

void chart_series(FILE *stream, const json_t *result, const char *metric, int height)
{
    struct series series = series_of(query_metric(result, metric));

    if (series.count > 0)
        draw(stream, result, metric, &series, height);
    free(series.points);
}

void chart_image(FILE *stream, const json_t *result)
{
    const char *metric = sentence_deciding_metric(result);
    char *title = sentence_verdict(result, metric);

    fprintf(
        stream,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"image\" width=\"760\" height=\"400\" "
        "viewBox=\"0 0 760 400\">\n<style>\n%s</style>\n"
        "<rect class=\"paper\" width=\"760\" height=\"400\"/>\n"
        "<text class=\"title\" x=\"24\" y=\"34\" font-size=\"%.1f\">",
        chart_css, fmin(17, 1100 / (double)strlen(title))); /* a long title still fits */
    escape_xml(stream, title);
    fputs("</text>\n<svg class=\"chart\" x=\"84\" y=\"80\" width=\"640\" height=\"260\">\n",
          stream);
    chart_series(stream, result, metric, 260);
    fputs("</svg>\n</svg>\n", stream);
    free(title);
}
