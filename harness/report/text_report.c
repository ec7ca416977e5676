#include "report/text_report.h"

#include "report/blame_sentence.h"
#include "report/plot.h"
#include "report/query.h"
#include "report/sentence.h"
#include "report/text_baseline.h"
#include "report/text_breakdown.h"
#include "report/text_phases.h"
#include "report/text_ranks.h"
#include "report/text_sites.h"
#include "report/text_versions.h"
#include "support/json.h"
#include "support/memory.h"

#include <string.h>

void text_report_headline(const struct terminal *terminal, const json_t *result)
{
    const char *verdict = json_text_at(result, "verdict"), *name;
    const char *deciding = sentence_deciding_metric(result),
               *reason = json_text_at(result, "reason");
    bool known = json_text_is(json_object_get(result, "baseline"), "outcome", "same");
    enum tone tone = known && tone_of(verdict) == TONE_BAD ? TONE_UNSURE : tone_of(verdict);
    json_t *metric;

    if (query_is_scan(result)) {
        text_versions_headline(terminal, result);
        return;
    }
    terminal_print(terminal, tone, "%s:", verdict);
    if (json_object_get(result, "reason") || !deciding) {
        terminal_print(terminal, TONE_STRONG, " %s",
                       *reason ? reason : "the result holds no gated metric");
        fputc('\n', terminal->stream);
        return;
    }

    char *sentence = sentence_verdict(result, deciding);
    terminal_print(terminal, TONE_STRONG, " %s", sentence);
    fputc('\n', terminal->stream);
    free(sentence);
    terminal_paragraph_take(terminal, sentence_detail(result, deciding));

    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        if (strcmp(name, deciding) == 0 || !query_metric_fails(metric))
            continue;
        sentence = sentence_verdict(result, name);
        terminal_paragraph_take(terminal, xasprintf("Also, %s.", sentence));
        free(sentence);
    }

    struct string_list remarks = blame_remarks(result);
    for (size_t i = 0; i < remarks.count; i++)
        terminal_paragraph(terminal, remarks.items[i]);
    string_list_free(&remarks);
}

static void print_plot(const struct terminal *terminal, const json_t *result, const char *name)
{
    const json_t *metric = query_metric(result, name);
    char *title = query_rank_count(result) > 1 ? xasprintf("%s on rank %.0f, since the loop began",
                                                           name, json_number_at(metric, "rank"))
                                               : xasprintf("%s, since the loop began", name);
    char *steps = xasprintf("%ss", sentence_step(result));

    plot_series(terminal, title, metric, steps);
    free(steps);
    free(title);
}

static void add_metric_row(struct table *table, const json_t *result, const char *label,
                           const char *name, const json_t *metric)
{
    const char *verdict = json_text_at(metric, "verdict");
    bool gated = !json_is_false(json_object_get(metric, "gated"));
    enum tone tone = gated ? TONE_PLAIN : TONE_FAINT;
    bool passes = json_object_get(metric, "floor") && !json_true_at(metric, "within_capacity");

    table_add(table, ALIGN_LEFT, tone, "%s%s", label, gated ? "" : " (not gated)");
    table_add(table, ALIGN_LEFT, query_metric_fails(metric) ? tone_of(verdict) : tone, "%s",
              verdict);
    table_add(table, ALIGN_RIGHT, tone, "%s%s", passes ? "< " : "",
              sentence_amount(metric, json_number_at(metric, passes ? "floor" : "slope")).text);
    table_add(table, ALIGN_RIGHT, tone, "%s",
              sentence_amount(metric, json_number_at(metric, "retained")).text);
    table_add(table, ALIGN_RIGHT, tone, "%s",
              sentence_amount(metric, json_number_at(metric, "peak")).text);
    if (query_rank_count(result) > 1)
        table_add(table, ALIGN_RIGHT, tone, "%.0f", json_number_at(metric, "rank"));
    text_baseline_cell(table, result, name);
    table_end_row(table);
}

/* One row stands for all the kinds of MPI handle that never rose. */
static void add_quiet_handles_row(struct table *table, const json_t *result)
{
    const json_t *metrics = json_object_get(result, "metrics");
    const char *name, *quiet = NULL;
    bool others = false;
    json_t *metric;

    json_object_foreach ((json_t *)metrics, name, metric) {
        if (blame_metric_is_quiet(name, metric))
            quiet = quiet ? quiet : name;
        else
            others |= text_starts_with(name, "mpi.");
    }
    if (quiet)
        add_metric_row(table, result, others ? "other MPI handles" : "MPI handles", quiet,
                       json_object_get(metrics, quiet));
}

struct table text_metric_table(const json_t *result)
{
    struct table table = {0};
    const char *name;
    json_t *metric;

    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "metric");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "verdict");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "per %s", sentence_step(result));
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "retained");
    table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "peak");
    if (query_rank_count(result) > 1)
        table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "rank");
    text_baseline_cell(&table, result, NULL);
    table_end_row(&table);
    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (!blame_metric_is_quiet(name, metric))
            add_metric_row(&table, result, name, name, metric);
    add_quiet_handles_row(&table, result);
    return table;
}

static void print_metrics(const struct terminal *terminal, const json_t *result)
{
    struct table table = text_metric_table(result);

    fputc('\n', terminal->stream);
    table_flush(&table, terminal);
}

static void print_notes(const struct terminal *terminal, const json_t *result)
{
    size_t index;
    json_t *note;

    json_array_foreach (json_object_get(result, "notes"), index, note) {
        if (index == 0)
            fputc('\n', terminal->stream);
        terminal_paragraph(terminal, json_is_string(note) ? json_string_value(note) : "");
    }
}

static void print_footer(const struct terminal *terminal, const json_t *result)
{
    const json_t *launches = json_object_get(json_object_get(result, "search"), "launches");
    struct string_list parts = {0};
    double seconds = 0;
    size_t index;
    json_t *item;

    if (!launches)
        return;
    json_array_foreach (json_object_get(result, "libraries"), index, item)
        string_list_take(
            &parts, xasprintf("%s %s", json_text_at(item, "name"), json_text_at(item, "version")));
    if (query_rank_count(result) > 1)
        string_list_take(&parts, xasprintf("%.0f ranks", query_rank_count(result)));
    json_array_foreach (launches, index, item)
        seconds += json_number_at(item, "seconds");
    string_list_take(&parts, xasprintf("%zu launch%s in %s", index, index == 1 ? "" : "es",
                                       format_duration(seconds).text));

    char *footer = string_list_join(&parts, ", ");
    terminal_print(terminal, TONE_FAINT, "\n  %s: %s\n",
                   json_text_at(json_array_get(json_object_get(result, "ranks"), 0), "program"),
                   footer);
    free(footer);
    string_list_free(&parts);
}

void text_report_body(const struct terminal *terminal, const json_t *result)
{
    const char *deciding = sentence_deciding_metric(result);

    if (query_is_scan(result)) {
        text_versions_body(terminal, result);
        return;
    }
    if (json_object_get(result, "reason"))
        terminal_paragraph_take(terminal, sentence_until_then(result));
    if (deciding) {
        text_sites(terminal, result);
        text_breakdown(terminal, result);
        text_ranks(terminal, result);
        print_plot(terminal, result, deciding);
        print_metrics(terminal, result);
        text_one_time_costs(terminal, result);
        text_phases(terminal, result, deciding);
        print_notes(terminal, result);
        print_footer(terminal, result);
    }
    text_baseline(terminal, result);
}

void text_report_write(FILE *stream, const json_t *results)
{
    const struct terminal terminal = terminal_open(stream);
    const char *name, *gap = "";
    json_t *result;

    json_object_foreach ((json_t *)results, name, result) {
        if (json_object_size(results) > 1)
            terminal_print(&terminal, TONE_FAINT, "%s--- %s\n", gap, name);
        text_allocations(&terminal, result);
        text_report_headline(&terminal, result);
        text_report_body(&terminal, result);
        gap = "\n";
    }
}
