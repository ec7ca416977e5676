#include "report/page/sections.h"

#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/page/platform.h"
#include "report/page/summary.h"
#include "report/page/transcript.h"
#include "report/query.h"
#include "report/sentence.h"
#include "report/site_sentence.h"
#include "report/text_baseline.h"
#include "report/text_breakdown.h"
#include "report/text_phases.h"
#include "report/text_ranks.h"
#include "report/text_report.h"
#include "report/text_sites.h"
#include "report/text_versions.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LEAD_HEIGHT = 240, OTHER_HEIGHT = 130, MOST_SITES = 8, MOST_RANK_ROWS = 8 };

static bool has_charts(const struct document *document)
{
    return document->markup == MARKUP_HTML;
}

/* Frees the caption. */
static void open_figure(FILE *stream, const char *class, char *caption)
{
    fprintf(stream, "<figure class=\"%s\"><figcaption>", class);
    escape_xml(stream, caption);
    fputs("</figcaption>\n", stream);
    free(caption);
}

static void close_figure(FILE *stream)
{
    fputs("</figure>\n", stream);
}

static void draw_series(FILE *stream, const json_t *result, const char *name, int height)
{
    const json_t *metric = query_metric(result, name);
    char *where = query_rank_count(result) > 1
                      ? xasprintf(" on rank %.0f", json_number_at(metric, "rank"))
                      : xstrdup("");

    if (json_object_get(metric, "series")) {
        open_figure(
            stream, "series",
            xasprintf("%s%s, since the loop began: %s%s", name, where,
                      json_text_at(metric, "verdict"),
                      json_is_false(json_object_get(metric, "gated")) ? ", not gated" : ""));
        chart_series(stream, result, name, height);
        close_figure(stream);
    }
    free(where);
}

/* A metric that never moved has a row in the table, and no chart. */
static void draw_other_series(FILE *stream, const json_t *result, const char *deciding)
{
    const char *name;
    json_t *metric;

    fputs("<div class=\"figures\">\n", stream);
    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (strcmp(name, deciding) != 0 && chart_series_moves(metric))
            draw_series(stream, result, name, OTHER_HEIGHT);
    fputs("</div>\n", stream);
}

static void write_metrics(const struct document *document, const json_t *result,
                          const char *deciding)
{
    struct table table = text_metric_table(result);
    struct string_list notes = query_texts(json_object_get(result, "notes"), 0);

    document_heading(document, "Metrics");
    document_table(document, &table);
    transcribe(document, NULL, text_breakdown, result);
    document_list(document, &notes);
    if (has_charts(document))
        draw_other_series(document->stream, result, deciding);
}

static void add_rank_row(struct table *table, const json_t *rank, const json_t *unit,
                         const json_t *metric)
{
    static const char *const amounts[] = {"slope", "retained", "peak"};
    const char *verdict = json_text_at(metric, "verdict");

    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%.0f", json_number_at(rank, "rank"));
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", json_text_at(rank, "host"));
    table_add(table, ALIGN_LEFT, tone_of(verdict), "%s", verdict);
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s",
                  sentence_amount(unit, json_number_at(metric, amounts[i])).text);
    table_end_row(table);
}

static void write_rank_table(const struct document *document, const json_t *result,
                             const char *name)
{
    struct table table = {0};
    const json_t *rank;
    size_t index;

    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "rank");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "host");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", name);
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "per %s", sentence_step(result));
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "retained");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "peak");
    table_end_row(&table);
    json_array_foreach (json_object_get(result, "ranks"), index, rank)
        add_rank_row(&table, rank, query_metric(result, name), query_metric(rank, name));
    document_table(document, &table);
}

static void write_ranks(const struct document *document, const json_t *result, const char *name)
{
    const size_t count = json_array_size(json_object_get(result, "ranks"));
    const bool grows = query_metric_grows(query_metric(result, name));

    if (count < 2)
        return;
    document_heading(document, "Ranks");
    if (count <= MOST_RANK_ROWS)
        write_rank_table(document, result, name);
    if (count > 2)
        transcribe(document, NULL, text_ranks, result);
    if (count > 2 && has_charts(document)) {
        open_figure(document->stream, "bars",
                    grows ? xasprintf("%s per %s, by rank", name, sentence_step(result))
                          : xasprintf("%s retained, by rank", name));
        chart_ranks(document->stream, result, name, grows ? "slope" : "retained");
        close_figure(document->stream);
    }
}

static void write_phases(const struct document *document, const json_t *result,
                         const char *deciding)
{
    struct table table = text_phase_table(result, deciding);

    if (table.cell_count > 0)
        document_heading(document, "Phases");
    document_table(document, &table);
}

static struct string_list stack_lines(const json_t *frames)
{
    struct string_list lines = {0};
    const json_t *frame;
    size_t index;

    json_array_foreach (frames, index, frame) {
        char *text = site_frame_text(frame);
        const bool named = *json_text_at(frame, "function") && *json_text_at(frame, "module");
        string_list_take(&lines, xasprintf("#%-2zu %s%s%s", index, text, named ? " in " : "",
                                           named ? json_text_at(frame, "module") : ""));
        free(text);
    }
    return lines;
}

static void write_site(const struct document *document, const json_t *result, const json_t *site)
{
    struct string_list details = site_details(site);
    struct string_list stack = stack_lines(json_object_get(site, "frames"));
    char *sentence = site_sentence(result, site);
    const char *metric = json_text_at(site, "metric");

    if (query_rank_count(result) > 1)
        document_paragraph(document, TONE_STRONG, "%s on rank %.0f: %s", metric,
                           json_number_at(site, "rank"), sentence);
    else
        document_paragraph(document, TONE_STRONG, "%s: %s", metric, sentence);
    document_list(document, &details);
    if (stack.count > 0) {
        if (json_number_at(site, "stack_count") > 1)
            document_fold(document, "The steepest of its %.0f stacks",
                          json_number_at(site, "stack_count"));
        else
            document_fold(document, "Its stack");
        document_code(document, "text", &stack);
        document_end_fold(document);
    }
    free(sentence);
}

static void write_sites(const struct document *document, const json_t *result, const json_t *sites,
                        size_t most)
{
    for (size_t i = 0; i < json_array_size(sites) && i < most; i++)
        write_site(document, result, json_array_get(sites, i));
    if (json_array_size(sites) > most)
        document_paragraph(document, TONE_FAINT, "The result file lists %zu more.",
                           json_array_size(sites) - most);
}

void section_site_list(const struct document *document, const json_t *result, size_t most)
{
    write_sites(document, result, json_object_get(result, "sites"), most);
}

static bool any_grows(const json_t *sites)
{
    const json_t *site;
    size_t index;

    json_array_foreach (sites, index, site)
        if (json_number_at(site, "slope") > 0)
            return true;
    return false;
}

static void draw_flames(FILE *stream, const json_t *result)
{
    json_t *sites = query_group_by(json_object_get(result, "sites"), "metric"), *metric;
    const char *name;

    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        if (!any_grows(json_object_get(sites, name)))
            continue;
        open_figure(stream, "flame",
                    xasprintf("%s per %s, by call. Each call lies under its caller; "
                              "those inside a library are orange.",
                              name, sentence_step(result)));
        chart_flame(stream, result, name, json_object_get(sites, name));
        close_figure(stream);
    }
    json_decref(sites);
}

static void write_growth_sites(const struct document *document, const json_t *result)
{
    const json_t *suppressed = json_object_get(result, "suppressed"), *rank;
    size_t index;

    if (json_array_size(json_object_get(result, "sites")) > 0) {
        document_heading(document, "Where it grows");
        section_site_list(document, result, MOST_SITES);
        json_array_foreach (json_object_get(result, "ranks"), index, rank)
            write_sites(document, result, json_object_get(rank, "sites"), 2);
        if (has_charts(document))
            draw_flames(document->stream, result);
    }
    if (json_array_size(suppressed) > 0) {
        document_heading(document, "Suppressed growth, left out of the verdict");
        write_sites(document, result, suppressed, MOST_SITES);
    }
}

void section_versions(const struct document *document, const json_t *scan)
{
    const char *package = json_text_at(scan, "package");

    if (json_array_size(json_object_get(scan, "versions")) == 0)
        return;
    if (has_charts(document)) {
        open_figure(document->stream, "versions",
                    xasprintf("Growth by version%s%s", *package ? " of " : "", package));
        chart_versions(document->stream, scan);
        close_figure(document->stream);
        document_fold(document, "The same as a table, and why any version was not decided");
    }
    transcribe(document, NULL, text_versions_table, scan);
    if (has_charts(document))
        document_end_fold(document);
}

/* A scan keeps one version's result whole. */
static void write_scan(const struct document *document, const json_t *scan)
{
    const json_t *run = query_run(scan);

    section_versions(document, scan);
    if (!run)
        return;

    struct summary summary = summary_of(run);
    document_heading(document, "In %s", json_text_at(scan, "result_version"));
    document_paragraph(document, TONE_STRONG, "%s: %s", summary.word, summary.sentence);
    summary_write_details(document, &summary);
    sections_write(document, run);
    summary_free(&summary);
}

static void write_environment(const struct document *document, const json_t *result)
{
    struct table table = platform_table(result);

    if (table.cell_count > 0)
        document_heading(document, "Environment");
    document_table(document, &table);
    if (has_charts(document))
        platform_builds(document, result);
}

void sections_write(const struct document *document, const json_t *result)
{
    const char *deciding = sentence_deciding_metric(result);

    if (query_is_scan(result)) {
        write_scan(document, result);
        return;
    }
    if (json_object_get(result, "reason"))
        document_take_paragraph(document, TONE_STRONG, sentence_until_then(result));
    if (deciding && has_charts(document))
        draw_series(document->stream, result, deciding, LEAD_HEIGHT);
    write_growth_sites(document, result);
    transcribe(document, "Baseline", text_baseline, result);
    if (deciding) {
        write_metrics(document, result, deciding);
        transcribe(document, "Memory that is kept", text_one_time_costs, result);
        write_ranks(document, result, deciding);
        write_phases(document, result, deciding);
    }
    write_environment(document, result);
}
