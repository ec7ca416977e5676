/* What each metric did: its series, its row of the table, and the names that it splits into. */
#include "model/metrics.h"
#include "model/libraries.h"
#include "report/chart/charts.h"
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/summary.h"
#include "report/words/verdict.h"

enum { LEAD_HEIGHT = 240, OTHER_HEIGHT = 130, MOST_NAMES = 6 };

void section_until_then(struct document *document, const struct result *result)
{
    if (*result->reason)
        document_paragraph(document, TONE_STRONG, "%s", sentence_until_then(result));
}

static void add_series(struct document *document, const struct result *result,
                       const struct result_metric *metric, int height)
{
    const char *caption = pool_printf("%s%s, since %s began", metric->name,
                                      sentence_on_rank(result, metric->rank.value),
                                      result->job && !metric->of_node ? "its process"
                                      : result->job                   ? "the job"
                                                                      : "the loop");

    if (document->medium != MEDIUM_TERMINAL)
        caption = pool_printf("%s: %s%s", caption, verdict_words[metric->verdict],
                              metric_is_gated(metric) ? "" : ", not gated");
    if (metric->series.iterations.count > 0)
        document_figure(
            document, caption,
            POOL_NEW(struct chart, chart_series, "series", result, metric, .height = height));
}

/* A job's page leads with all its memory. */
static const struct result_metric *lead_of(const struct document *document,
                                           const struct result *result)
{
    return result->job && result->timeline && document->medium != MEDIUM_TERMINAL
               ? NULL
               : summary_lead_metric(result);
}

void section_lead_series(struct document *document, const struct result *result)
{
    if (lead_of(document, result))
        add_series(document, result, lead_of(document, result), LEAD_HEIGHT);
}

static bool is_worth_a_chart(const struct result *result, const struct result_metric *metric)
{
    /* A job opens its files and starts its threads after the first tick, so those always move. */
    if (result->job && !metric_has_unit(metric, "bytes") && verdict_passes(metric->verdict))
        return false;
    FOR_EACH (value, metric->series.values)
        if (*value != 0)
            return true;
    return false;
}

void section_other_series(struct document *document, const struct result *result)
{
    const struct result_metric *lead = lead_of(document, result);
    struct document *gallery = document_gallery(document);

    FOR_EACH (metric, result->metrics)
        if (metric != lead && is_worth_a_chart(result, metric))
            add_series(gallery, result, metric, OTHER_HEIGHT);
}

static const char *slope_text(const struct result_metric *metric)
{
    if (metric->floor.known && !metric->within_capacity)
        return pool_printf("< %s", sentence_amount(metric->unit, metric->floor.value));
    if (metric->verdict == VERDICT_INCONCLUSIVE && metric->slope == 0)
        return "unknown";
    return sentence_amount(metric->unit, metric->slope);
}

/* `recorded` has the baseline's metrics, or is NULL if none was compared. */
static void add_metric(struct table *table, const struct result *result, const char *label,
                       const struct result_metric *metric, const struct map *recorded)
{
    const bool gated = metric_is_gated(metric);
    const enum tone tone = gated ? TONE_PLAIN : TONE_FAINT;
    const char *unit = metric->unit;

    LIST_PUSH(*table);
    table_add(table, ALIGN_LEFT, tone, gated ? label : pool_printf("%s (not gated)", label));
    table_add(table, ALIGN_LEFT, metric_fails(metric) ? tone_of_verdict(metric->verdict) : tone,
              verdict_words[metric->verdict]);
    table_add(table, ALIGN_RIGHT, tone, slope_text(metric));
    table_add(table, ALIGN_RIGHT, tone, sentence_amount(unit, metric->retained));
    table_add(table, ALIGN_RIGHT, tone, sentence_amount(unit, metric->peak));
    if (result_rank_count(result) > 1)
        table_add(table, ALIGN_RIGHT, tone, pool_printf("%.0f", metric->rank.value));
    if (recorded)
        section_baseline_cell(table, lookup_get(recorded, metric->name), unit);
}

/* A library may have many kinds of handle. Those that never rose need no row each. */
static bool shares_row(const struct result_metric *metric)
{
    const struct metric_spec *spec = metric_spec_named(metric->name);

    return spec && spec->shares_row && metric->verdict == VERDICT_FLAT && metric->peak == 0 &&
           metric->gated == ANSWER_YES;
}

static void add_shared_row(struct table *table, const struct result *result,
                           const struct library_spec *library, const struct map *recorded)
{
    const struct result_metric *first = NULL;
    const char *other = "";

    FOR_EACH (metric, result->metrics) {
        if (library_of_metric(metric->name) != library)
            continue;
        if (!shares_row(metric))
            other = "other ";
        else if (!first)
            first = metric;
    }
    if (first)
        add_metric(table, result, pool_printf("%s%s", other, library->probe.counts), first,
                   recorded);
}

void section_metric_table(struct document *document, const struct result *result)
{
    const struct comparison *baseline = result->baseline;
    const struct map *recorded =
        baseline && baseline->metrics.items ? LOOKUP_OF(baseline->metrics) : NULL;
    struct table *table = document_table(document);

    TABLE_ROW(table, "metric", "verdict");
    TABLE_NUMBERS(table, pool_printf("per %s", result_step(result)), "retained", "peak");
    if (result_rank_count(result) > 1)
        TABLE_NUMBERS(table, "rank");
    if (recorded)
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "baseline");
    FOR_EACH (metric, result->metrics)
        if (!shares_row(metric))
            add_metric(table, result, metric->name, metric, recorded);
    FOR_EACH_LIBRARY (library)
        if (library->probe.counts)
            add_shared_row(table, result, library, recorded);
}

static void add_risen_names(struct document *document, const struct result *result,
                            const struct result_metric *metric)
{
    const char *unit = metric->unit;
    struct table *table = NULL;
    size_t risen = 0;

    FOR_EACH (group, metric->by_name) {
        if (group->retained <= 0 || risen++ >= MOST_NAMES)
            continue;
        if (!table) {
            table = document_table(document);
            TABLE_ROW(table, pool_printf("%s, by name", metric->name), "verdict");
            TABLE_NUMBERS(table, pool_printf("per %s", result_step(result)), "retained",
                          metric_has_unit(metric, "bytes") ? "size" : "open");
        }
        TABLE_ROW(table, group->name);
        table_add_verdict(table, group->verdict);
        TABLE_NUMBERS(table, sentence_amount(unit, group->slope),
                      sentence_amount(unit, group->retained), sentence_amount(unit, group->size));
    }
    if (risen > MOST_NAMES)
        document_aside(document, "and %zu more, which --json lists", risen - MOST_NAMES);
}

void section_breakdown(struct document *document, const struct result *result)
{
    FOR_EACH (metric, result->metrics)
        if (metric_fails(metric))
            add_risen_names(document, result, metric);
}

void section_notes(struct document *document, const struct result *result)
{
    if (document->medium != MEDIUM_TERMINAL) {
        document_list(document, result->notes);
    } else if (result->notes.count > 0) {
        document_gap(document);
        document_paragraphs(document, TONE_PLAIN, result->notes);
    }
}
