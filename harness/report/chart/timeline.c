/* A job's memory over time: a band for each site, under the resident size, with what lies ahead. */
#include "model/result_job.h"
#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/words/sites.h"
#include "support/units.h"

#include <stdlib.h>

enum { BAND_COLOURS = 7 };

/* What is further off than these multiples of the run would squeeze it into a corner. */
static const double FURTHEST_TIME = 4, HIGHEST_LIMIT = 5;
static const double SHORT_FORECAST = 1.25;  /* of the run, where the limit is out of sight */
static const double LEAST_STAGE_WIDTH = 22; /* percent, for its verdict to fit on a phone */

struct picture {
    struct canvas canvas;
    const struct result *result;
    const struct result_forecast *forecast; /* zeroed if it has none */
    double scale;                           /* seconds in the x axis' unit */
    const char *unit;
    bool shows_limit, shows_forecast, shows_wall_time;
};

static double highest(struct numbers numbers)
{
    double most = 0;

    FOR_EACH (number, numbers)
        most = fmax(most, *number);
    return most;
}

static double forecast_at(const struct result_forecast *forecast, double seconds)
{
    return forecast->used + forecast->slope * (seconds - forecast->at);
}

/* Where the forecast's line ends. */
static double horizon(const struct result_forecast *forecast, double end)
{
    const bool is_near = forecast->seconds.known && forecast->seconds.value <= FURTHEST_TIME * end;

    return fmax(end, is_near ? forecast->seconds.value : SHORT_FORECAST * end);
}

static struct picture plan(FILE *stream, const struct chart *chart)
{
    static const struct result_forecast none;
    const struct result *result = chart->result;
    const struct result_forecast *forecast = result->forecast ? result->forecast : &none;
    struct picture picture = {
        .result = result, .forecast = forecast, .scale = 1, .unit = "seconds"};
    const double end = highest(result->timeline->seconds);
    double right = end, top = highest(result->timeline->total);

    if (result->job)
        top = fmax(top, highest(result->job->memory.values));
    picture.shows_limit = forecast->limit > 0 && forecast->limit <= HIGHEST_LIMIT * top;
    picture.shows_forecast = result->verdict == VERDICT_GROWING && forecast->slope > 0;
    if (picture.shows_forecast) {
        right = horizon(forecast, end);
        top = fmax(top, forecast_at(forecast, right));
        picture.shows_limit |= forecast->limit > 0 && forecast->limit <= 1.01 * top;
        right *= 1.02;
    }
    picture.shows_wall_time = forecast->wall_time.known && forecast->wall_time.value <= right;
    if (right > 3 * 60) {
        picture.scale = right > 3 * 3600 ? 3600 : 60;
        picture.unit = right > 3 * 3600 ? "hours" : "minutes";
    }
    picture.canvas = (struct canvas){
        stream, axis_of_times(right / picture.scale),
        axis_of_values(0, picture.shows_limit ? fmax(top, forecast->limit) : top, "bytes"),
        chart->height};
    return picture;
}

static void draw_line(const struct picture *picture, const char *class, struct point from,
                      struct point to)
{
    const struct point ends[] = {{from.x / picture->scale, from.y}, {to.x / picture->scale, to.y}};

    canvas_draw_path(&picture->canvas, class, ends, COUNT_OF(ends));
}

/* The class says whether it is a line, or the area under it. */
static void draw_series(const struct picture *picture, const char *class, struct numbers seconds,
                        const double *values, bool is_area)
{
    struct point *points = pool_alloc((seconds.count + 2) * sizeof *points);

    if (seconds.count == 0)
        return;
    for (size_t i = 0; i < seconds.count; i++)
        points[i] = (struct point){seconds.items[i] / picture->scale, values[i]};
    points[seconds.count] = (struct point){points[seconds.count - 1].x, 0};
    points[seconds.count + 1] = (struct point){points[0].x, 0};
    canvas_draw_path(&picture->canvas, class, points, seconds.count + (is_area ? 2 : 0));
}

/* The share of its way that it spends moving. A steady band lies low, and leaves the others level.
 */
static double restlessness(const struct result_band *band)
{
    double sum = 0;

    FOR_EACH (value, band->values)
        sum += *value;
    return 1 - sum / fmax(1, highest(band->values) * (double)band->values.count);
}

static int most_restless_first(const void *left, const void *right)
{
    const double a = restlessness(*(const struct result_band *const *)left);
    const double b = restlessness(*(const struct result_band *const *)right);

    return (a < b) - (a > b);
}

static const char *band_class(size_t index)
{
    return pool_printf("site site%zu", index % BAND_COLOURS);
}

/* From the top down, each over the one before. What is left at the bottom has no band. */
static void draw_bands(const struct picture *picture)
{
    const struct result_timeline *timeline = picture->result->timeline;
    const size_t count = timeline->bands.count;
    const struct result_band **order = pool_alloc(count * sizeof(struct result_band *));
    double *tops = pool_copy(timeline->total.items, timeline->total.count * sizeof *tops);

    for (size_t i = 0; i < count; i++)
        order[i] = &timeline->bands.items[i];
    qsort(order, count, sizeof(struct result_band *), most_restless_first);
    for (size_t i = 0; i < count; i++) {
        draw_series(picture, band_class((size_t)(order[i] - timeline->bands.items)),
                    timeline->seconds, tops, true);
        for (size_t j = 0; j < timeline->total.count; j++)
            tops[j] = fmax(0, tops[j] - order[i]->values.items[j]);
    }
    draw_series(picture, "site rest", timeline->seconds, tops, true);
}

static void draw_stages(const struct picture *picture)
{
    const struct canvas *canvas = &picture->canvas;
    const struct result *result = picture->result;

    for (size_t i = 0; result->stages.count > 1 && i < result->stages.count; i++) {
        const struct result_stage *stage = &result->stages.items[i];
        const double from = canvas_x(canvas, stage->from / picture->scale);
        const double to = fmin(100, canvas_x(canvas, stage->to / picture->scale));

        fprintf(canvas->stream,
                "<rect class=\"stage%s\" x=\"%.2f%%\" y=\"-22\" width=\"%.2f%%\" height=\"18\"/>",
                stage->verdict == VERDICT_GROWING ? " grows" : "", from, fmax(0, to - from));
        if (i > 0)
            draw_line(picture, "border", (struct point){stage->from, 0},
                      (struct point){stage->from, canvas->y.high});
        if (to - from >= LEAST_STAGE_WIDTH)
            fprintf(canvas->stream, "<text class=\"middle name\" x=\"%.2f%%\" y=\"-9\">%s</text>\n",
                    (from + to) / 2, verdict_words[stage->verdict]);
    }
}

static void draw_outlook(const struct picture *picture)
{
    const struct result_forecast *forecast = picture->forecast;
    const double right = picture->canvas.x.high * picture->scale;
    const double until = horizon(forecast, highest(picture->result->timeline->seconds));

    if (picture->shows_limit)
        draw_line(picture, "limit", (struct point){0, forecast->limit},
                  (struct point){right, forecast->limit});
    if (picture->shows_forecast)
        draw_line(picture, "fit", (struct point){forecast->at, forecast->used},
                  (struct point){until, forecast_at(forecast, until)});
    if (picture->shows_wall_time)
        draw_line(picture, "wall", (struct point){forecast->wall_time.value, 0},
                  (struct point){forecast->wall_time.value, picture->canvas.y.high});
}

static void put_key(FILE *stream, const char *class, const char *text)
{
    fprintf(stream, "<li><i class=\"%s\"></i>", class);
    escape_xml(stream, text);
    fputs("</li>\n", stream);
}

static void put_lines_legend(FILE *stream, const struct picture *picture)
{
    const struct result_forecast *forecast = picture->forecast;
    const struct result *result = picture->result;

    fputs("<ul class=\"legend lines\">\n", stream);
    if (result->job && result->job->memory.values.count > 0)
        put_key(stream, "resident", "resident, which is what a limit holds");
    if (picture->shows_forecast)
        put_key(stream, "fit",
                forecast->seconds.known ? pool_printf("forecast: at the limit after %s",
                                                      format_duration(forecast->seconds.value).text)
                                        : "forecast");
    if (forecast->limit > 0)
        put_key(stream, picture->shows_limit ? "limit" : "",
                pool_printf("limit: %s%s", format_limit((uint64_t)fmin(forecast->limit, 1e19)).text,
                            picture->shows_limit ? "" : ", far above"));
    if (picture->shows_wall_time)
        put_key(stream, "wall", "wall time");
    if (result->stages.count > 1)
        put_key(stream, "stage grows", "stages, in red where they grow");
    fputs("</ul>\n", stream);
}

static void put_sites_legend(FILE *stream, const struct result_timeline *timeline)
{
    fputs("<ul class=\"legend\">\n", stream);
    FOR_EACH (band, timeline->bands)
        put_key(stream, band_class((size_t)(band - timeline->bands.items)),
                pool_printf("up to %s, %s", format_bytes(band->site.bytes.value).text,
                            site_origin_text(&band->site)));
    put_key(stream, "site rest", "all other sites");
    fputs("</ul>\n", stream);
}

void chart_timeline(FILE *stream, const struct chart *chart)
{
    const struct picture picture = plan(stream, chart);
    const struct result_job *job = chart->result->job;

    canvas_open(&picture.canvas, "Memory over time, stacked by site");
    canvas_draw_y_axis(&picture.canvas);
    draw_bands(&picture);
    draw_stages(&picture);
    if (job)
        draw_series(&picture, "resident", job->memory.iterations, job->memory.values.items, false);
    draw_outlook(&picture);
    canvas_draw_x_axis(&picture.canvas, picture.unit);
    canvas_close(&picture.canvas);
    put_lines_legend(stream, &picture);
    put_sites_legend(stream, chart->result->timeline);
}
