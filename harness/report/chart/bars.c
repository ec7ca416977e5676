#include "report/chart/canvas.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/lookup.h"
#include "report/render/markup.h"
#include "report/words/verdict.h"

enum { MOST_BARS = 200, RANKS_HEIGHT = 130, VERSION_ROW = 22, LONGEST_LABEL = 13 };

struct rank_bar {
    int rank;
    double value;
    enum tone tone;
};

static struct rank_bar bar_of(const struct result_rank *rank, const struct result_metric *metric)
{
    const struct result_metric *own = LIST_FIND(rank->metrics, metric->name);

    if (!own)
        return (struct rank_bar){rank->rank, 0, TONE_UNSURE};
    return (struct rank_bar){rank->rank, metric_grows(metric) ? own->slope : own->retained,
                             tone_of_verdict(own->verdict)};
}

/* Where ranks share a bar it shows the highest, so that one odd rank in thousands is seen. */
static struct rank_bar highest_bar(const struct chart *chart, size_t first, size_t count)
{
    const struct result_rank *ranks = chart->result->ranks.items;
    struct rank_bar highest = bar_of(&ranks[first], chart->metric);

    for (size_t i = first + 1; i < first + count && i < chart->result->ranks.count; i++) {
        const struct rank_bar bar = bar_of(&ranks[i], chart->metric);
        highest = bar.value > highest.value ? bar : highest;
    }
    return highest;
}

void chart_ranks(FILE *stream, const struct chart *chart)
{
    const struct result *result = chart->result;
    const size_t count = result->ranks.count, shared = (count + MOST_BARS - 1) / MOST_BARS;
    const struct canvas canvas = {
        stream, axis_of_counts(-0.5, fmax(result_rank_count(result), (double)count) - 0.5),
        axis_of_values(0, highest_bar(chart, 0, count).value, chart->metric->unit), RANKS_HEIGHT};
    const double width = 100 * (double)shared / (canvas.x.high - canvas.x.low);

    canvas_open(&canvas, "A bar for each rank");
    canvas_draw_y_axis(&canvas);
    canvas_draw_x_axis(&canvas, "rank");
    for (size_t first = 0; first < count; first += shared) {
        const struct rank_bar bar = highest_bar(chart, first, shared);
        const double height = fmax(2, canvas.height - canvas_y(&canvas, bar.value));
        const double x = canvas_x(&canvas, result->ranks.items[first].rank - 0.5);

        fprintf(stream,
                "<rect class=\"bar %s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\">"
                "<title>rank %d: ",
                tone_class(bar.tone), x + 0.1 * width, 0.8 * width, canvas.height - height, height,
                bar.rank);
        escape_xml(stream, sentence_amount(chart->metric->unit, bar.value));
        fputs("</title></rect>\n", stream);
    }
    canvas_close(&canvas);
}

/* A commit is known by its start, and a prefix by its end. */
static const char *short_label(const char *version)
{
    const size_t length = strlen(version);

    if (length <= LONGEST_LABEL)
        return version;
    if (strspn(version, "0123456789abcdef") == length)
        return pool_printf("%.*s", LONGEST_LABEL - 3, version);

    const char *end = version + length - (LONGEST_LABEL - 1);
    while ((*end & 0xc0) == 0x80)
        end++;
    return pool_printf("\u2026%s", end);
}

static void draw_version(const struct canvas *canvas, const struct scan_version *version, int top)
{
    const bool grows = version->verdict == VERDICT_GROWING;
    const double width = fmax(grows ? canvas_x(canvas, version->slope.value) : 0, 0.4);

    fprintf(canvas->stream, "<text class=\"end name\" x=\"-8\" y=\"%d\">", top + 15);
    escape_xml(canvas->stream, short_label(version->version));
    fprintf(canvas->stream,
            "</text><rect class=\"bar %s\" y=\"%d\" width=\"%.2f%%\" height=\"%d\"/>"
            "<text x=\"%.2f%%\" dx=\"6\" y=\"%d\">",
            tone_class(tone_of_verdict(version->verdict)), top + 4, width, VERSION_ROW - 8, width,
            top + 15);
    escape_xml(canvas->stream, grows ? sentence_amount(version->unit, version->slope.value)
                                     : verdict_words[version->verdict]);
    fputs("</text>\n", canvas->stream);
}

void chart_versions(FILE *stream, const struct chart *chart)
{
    const struct scan *scan = chart->scan;
    const struct scan_version none = {.unit = ""}, *steepest = &none;
    struct map *boundaries = lookup_new();

    FOR_EACH (boundary, scan->boundaries)
        lookup_add(boundaries, boundary->after, boundary);
    FOR_EACH (version, scan->versions)
        steepest = version->slope.value > steepest->slope.value ? version : steepest;

    /* The longest bar leaves room for its label. */
    const struct canvas canvas = {
        .stream = stream,
        .x = axis_of_values(0, 1.15 * steepest->slope.value, steepest->unit),
        .height = VERSION_ROW * (int)scan->versions.count + 4};

    canvas_open(&canvas, "Growth in each version");
    if (steepest != &none)
        canvas_draw_x_axis(&canvas, pool_printf("growth per %s", result_step(scan->result)));
    FOR_EACH (version, scan->versions) {
        const struct scan_boundary *above = lookup_get(boundaries, version->version);
        const int top = VERSION_ROW * (int)(version - scan->versions.items);

        draw_version(&canvas, version, top);
        if (above)
            fprintf(stream,
                    "<line class=\"fit\" x2=\"100%%\" y1=\"%d\" y2=\"%d\"/>"
                    "<text class=\"end name\" x=\"100%%\" y=\"%d\">%s</text>\n",
                    top, top, version->verdict == VERDICT_GROWING ? top - 6 : top + 15,
                    boundary_kind_words[above->kind]);
    }
    canvas_close(&canvas);
}
