#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/words/verdict.h"
#include "support/sort.h"

/* Where a line of this slope starts, to run through the later half, past any warm-up. */
static double fitted_start(const struct result_metric *metric)
{
    const double *xs = metric->series.iterations.items, *ys = metric->series.values.items;
    const size_t half = metric->series.values.count / 2, count = metric->series.values.count - half;
    double *starts = pool_alloc(count * sizeof *starts);

    for (size_t i = 0; i < count; i++)
        starts[i] = ys[half + i] - metric->slope * (xs[half + i] - xs[0]);
    sort_doubles(starts, count);
    return starts[count / 2];
}

/* The slopes that the baseline would call the same. False if it has none for this metric. */
static bool baseline_band(const struct chart *chart, double *low, double *high)
{
    const struct comparison *baseline = chart->result->baseline;
    const struct recorded_metric *recorded =
        baseline ? LIST_FIND(baseline->metrics, chart->metric->name) : NULL;

    if (!recorded)
        return false;

    const double lowest = recorded->lowest_slope > 0 ? recorded->lowest_slope : recorded->slope;
    double tolerance = baseline->tolerances.slope;
    if (baseline->match != MATCH_EXACT)
        tolerance = fmax(tolerance, baseline->tolerances.slope_elsewhere);
    *high = recorded->slope * (1 + tolerance);
    *low = recorded->intermittent ? 0 : lowest * (1 - tolerance);
    return *high > 0 || metric_grows(chart->metric);
}

static void draw_measured(const struct canvas *canvas, const struct result_series *series)
{
    const size_t count = series->values.count;
    struct point *points = pool_alloc((count + 2) * sizeof *points);

    for (size_t i = 0; i < count; i++)
        points[i] = (struct point){series->iterations.items[i], series->values.items[i]};
    points[count] = (struct point){canvas->x.high, 0};
    points[count + 1] = (struct point){canvas->x.low, 0};
    canvas_draw_path(canvas, "area", points, count + 2);
    canvas_draw_path(canvas, "measured", points, count);
}

static void draw_plateau(const struct canvas *canvas, const struct result_metric *metric)
{
    const double x = metric->settled_at.value, y = metric->retained;

    canvas_draw_path(canvas, "plateau", (struct point[]){{x, 0}, {x, y}, {canvas->x.high, y}}, 3);
}

void chart_series(FILE *stream, const struct chart *chart)
{
    const struct result_metric *metric = chart->metric;
    const struct numbers xs = metric->series.iterations;
    const double left = xs.items[0], right = xs.items[xs.count - 1], start = fitted_start(metric);
    double low_slope = 0, high_slope = 0, low = 0, high = 0;
    const bool banded = baseline_band(chart, &low_slope, &high_slope);
    const struct point band[] = {{left, start},
                                 {right, start + high_slope * (right - left)},
                                 {right, start + low_slope * (right - left)},
                                 {left, start}};

    FOR_EACH (value, metric->series.values) {
        low = fmin(low, *value);
        high = fmax(high, *value);
    }

    const struct canvas canvas = {
        stream, axis_of_counts(left, right),
        axis_of_values(low, banded ? fmax(high, band[1].y) : high, metric->unit), chart->height};
    int keys = 0;

    canvas_open(&canvas, sentence_verdict(chart->result, metric));
    canvas_draw_y_axis(&canvas);
    canvas_draw_x_axis(&canvas, pool_printf("%ss", result_step(chart->result)));
    if (banded)
        canvas_draw_path(&canvas, "band", band, COUNT_OF(band));
    draw_measured(&canvas, &metric->series);
    canvas_draw_key(&canvas, &keys, "measured", "measured");
    if (metric->verdict == VERDICT_GROWING || metric->within_capacity) {
        const struct point fit[] = {{left, start}, {right, start + metric->slope * (right - left)}};
        canvas_draw_path(&canvas, "fit", fit, COUNT_OF(fit));
        canvas_draw_key(&canvas, &keys, "fit", "fit");
    } else if (metric->verdict == VERDICT_BOUNDED) {
        draw_plateau(&canvas, metric);
        canvas_draw_key(&canvas, &keys, "plateau", "plateau");
    }
    if (banded)
        canvas_draw_key(&canvas, &keys, "band", "baseline");
    canvas_close(&canvas);
}

void chart_image(FILE *stream, const struct result *result)
{
    const struct chart chart = {.result = result, result_deciding_metric(result), .height = 260};
    const char *title = sentence_verdict(result, chart.metric);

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
    if (chart.metric->series.iterations.count > 0)
        chart_series(stream, &chart);
    fputs("</svg>\n</svg>\n", stream);
}
