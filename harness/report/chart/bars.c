#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/page/document.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BARS = 200, RANKS_HEIGHT = 130, VERSION_ROW = 22, LONGEST_LABEL = 13 };

/* Where ranks share a bar it shows the highest, so that one odd rank in thousands is seen. */
static const json_t *highest_rank(const json_t *ranks, size_t first, size_t count, const char *name,
                                  const char *member)
{
    const json_t *highest = json_array_get(ranks, first);

    for (size_t i = first; i < first + count && i < json_array_size(ranks); i++)
        if (json_number_at(query_metric(json_array_get(ranks, i), name), member) >
            json_number_at(query_metric(highest, name), member))
            highest = json_array_get(ranks, i);
    return highest;
}

void chart_ranks(FILE *stream, const json_t *result, const char *metric, const char *member)
{
    const json_t *ranks = json_object_get(result, "ranks"), *unit = query_metric(result, metric);
    const size_t count = json_array_size(ranks), shared = (count + MOST_BARS - 1) / MOST_BARS;
    const json_t *top = highest_rank(ranks, 0, count, metric, member);
    const struct canvas canvas = {
        stream, axis_of_counts(-0.5, fmax(query_rank_count(result), (double)count) - 0.5),
        axis_of_values(0, json_number_at(query_metric(top, metric), member), unit), RANKS_HEIGHT};
    const double width = 100 * (double)shared / (canvas.x.high - canvas.x.low);

    canvas_open(&canvas, "A bar for each rank");
    canvas_draw_y_axis(&canvas);
    canvas_draw_x_axis(&canvas, "rank");
    for (size_t first = 0; first < count; first += shared) {
        const json_t *rank = highest_rank(ranks, first, shared, metric, member);
        const json_t *measured = query_metric(rank, metric);
        const double value = json_number_at(measured, member);
        const double height = fmax(2, canvas.height - canvas_y(&canvas, value));
        const double x =
            canvas_x(&canvas, json_number_at(json_array_get(ranks, first), "rank") - 0.5);

        fprintf(stream,
                "<rect class=\"bar %s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\">"
                "<title>rank %.0f: ",
                tone_class(tone_of(json_text_at(measured, "verdict"))), x + 0.1 * width,
                0.8 * width, canvas.height - height, height, json_number_at(rank, "rank"));
        escape_xml(stream, sentence_amount(unit, value).text);
        fputs("</title></rect>\n", stream);
    }
    canvas_close(&canvas);
}

/* A commit is known by its start, and a prefix by its end. The caller frees it. */
static char *short_label(const char *version)
{
    const size_t length = strlen(version);

    if (length <= LONGEST_LABEL)
        return xstrdup(version);
    if (strspn(version, "0123456789abcdef") == length)
        return xstrndup(version, LONGEST_LABEL - 3);

    const char *end = version + length - (LONGEST_LABEL - 1);
    while ((*end & 0xc0) == 0x80)
        end++;
    return xasprintf("\u2026%s", end);
}

static void draw_version(const struct canvas *canvas, const json_t *version, int top)
{
    const char *verdict = json_text_at(version, "verdict");
    const bool grows = json_text_is(version, "verdict", "growing");
    char *label = short_label(json_text_at(version, "version"));
    const double width = grows ? canvas_x(canvas, json_number_at(version, "slope")) : 0;

    fprintf(canvas->stream, "<text class=\"end name\" x=\"-8\" y=\"%d\">", top + 15);
    escape_xml(canvas->stream, label);
    free(label);
    fprintf(canvas->stream,
            "</text><rect class=\"bar %s\" y=\"%d\" width=\"%.2f%%\" height=\"%d\"/>"
            "<text x=\"%.2f%%\" dx=\"6\" y=\"%d\">",
            tone_class(tone_of(verdict)), top + 4, fmax(width, 0.4), VERSION_ROW - 8,
            fmax(width, 0.4), top + 15);
    escape_xml(canvas->stream,
               grows ? sentence_amount(version, json_number_at(version, "slope")).text : verdict);
    fputs("</text>\n", canvas->stream);
}

static void draw_boundary(FILE *stream, const json_t *boundary, const json_t *version, int top)
{
    fprintf(stream,
            "<line class=\"fit\" x2=\"100%%\" y1=\"%d\" y2=\"%d\"/>"
            "<text class=\"end name\" x=\"100%%\" y=\"%d\">",
            top, top, json_text_is(version, "verdict", "growing") ? top - 6 : top + 15);
    escape_xml(stream, json_text_at(boundary, "kind"));
    fputs("</text>\n", stream);
}

void chart_versions(FILE *stream, const json_t *scan)
{
    const json_t *versions = json_object_get(scan, "versions"), *version, *steepest = NULL;
    json_t *boundaries = query_group_by(json_object_get(scan, "boundaries"), "after");
    size_t index;

    json_array_foreach (versions, index, version)
        if (json_number_at(version, "slope") > json_number_at(steepest, "slope"))
            steepest = version;

    /* The longest bar leaves room for its label. */
    const struct canvas canvas = {
        .stream = stream,
        .x = axis_of_values(0, 1.15 * json_number_at(steepest, "slope"), steepest),
        .height = VERSION_ROW * (int)json_array_size(versions) + 4};
    char *axis = xasprintf("growth per %s", sentence_step(query_run(scan)));

    canvas_open(&canvas, "Growth in each version");
    if (steepest)
        canvas_draw_x_axis(&canvas, axis);
    free(axis);
    json_array_foreach (versions, index, version) {
        const json_t *above = json_object_get(boundaries, json_text_at(version, "version"));
        draw_version(&canvas, version, VERSION_ROW * (int)index);
        if (above)
            draw_boundary(stream, json_array_get(above, 0), version, VERSION_ROW * (int)index);
    }
    canvas_close(&canvas);
    json_decref(boundaries);
}
