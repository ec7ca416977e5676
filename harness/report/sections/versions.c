/* What a scan or a bisection measured, a version at a time. */
#include "report/chart/charts.h"
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/verdict.h"

enum { BAR_WIDTH = 20 };

/* The versions that grow fastest, by their metrics. */
static const struct map *steepest_versions(const struct scan *scan)
{
    struct map *steepest = lookup_new();

    FOR_EACH (version, scan->versions) {
        const struct scan_version *rival = lookup_get(steepest, version->metric);
        if (!rival || version->slope.value > rival->slope.value)
            lookup_replace(steepest, version->metric, version);
    }
    return steepest;
}

/* Any growth gets a mark. */
static const char *bar_of(const struct document *document, double slope, double steepest)
{
    struct texts marks = {0};

    while (slope > 0 && (double)marks.count < fmax(1, round(BAR_WIDTH * (slope / steepest))))
        *LIST_PUSH(marks) = document->ascii ? "#" : "█";
    return texts_join(marks, "");
}

static const char *slope_text(const struct scan *scan, const struct scan_version *version)
{
    const char *amount = sentence_amount(version->unit, version->slope.value);

    if (version->slope.value <= 0)
        return "";
    if (strcmp(version->metric, scan->metric) == 0)
        return amount;
    return pool_printf("%s %s", amount, version->metric);
}

/* A release's own name need not be repeated. */
static const char *loaded_by(const struct scan_version *version)
{
    struct texts libraries = {0};

    FOR_EACH (library, version->libraries)
        if (!text_starts_with(library->version, version->version))
            texts_add(&libraries, "%s %s", library->name, library->version);
    return texts_join(libraries, ", ");
}

static void add_table(struct document *document, const struct scan *scan)
{
    const struct map *steepest = steepest_versions(scan);
    struct table *table = document_table(document);

    TABLE_ROW(table, *scan->package ? scan->package : "version", "verdict");
    TABLE_NUMBERS(table, pool_printf("%s per %s", scan->metric, result_step(scan->result)));
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "");
    TABLE_NUMBERS(table, scan->result && *scan->result->x.unit ? "ticks" : "iterations");
    FOR_EACH (version, scan->versions) {
        const struct scan_version *longest = lookup_get(steepest, version->metric);

        TABLE_ROW(table, version_label(version));
        table_add_verdict(table, version->verdict);
        TABLE_NUMBERS(table, slope_text(scan, version));
        table_add(table, ALIGN_LEFT, TONE_BAD,
                  bar_of(document, version->slope.value, longest->slope.value));
        TABLE_NUMBERS(table, version->iterations > 0 ? sentence_number(version->iterations) : "");
        table_add(table, ALIGN_LEFT, TONE_FAINT, loaded_by(version));
    }
}

void section_versions(struct document *document, const struct scan *scan)
{
    if (scan->versions.count == 0)
        return;
    if (document->medium == MEDIUM_HTML) {
        document_figure(
            document,
            pool_printf("Growth by version%s%s", *scan->package ? " of " : "", scan->package),
            POOL_NEW(struct chart, chart_versions, "versions", .scan = scan));
        document =
            document_fold(document, "The same as a table, and why any version was not decided");
    }
    add_table(document, scan);
    document_gap(document);
    FOR_EACH (version, scan->versions)
        if (*version->reason)
            document_paragraph(document, TONE_PLAIN, "%s was %s: %s", version_label(version),
                               verdict_words[version->verdict], version->reason);
}
