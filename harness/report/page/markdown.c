#include "report/page/pages.h"
#include "report/page/sections.h"
#include "report/page/summary.h"
#include "report/query.h"
#include "support/json.h"

static void write_one(FILE *stream, int level, const char *name, const json_t *result)
{
    const struct document title = {stream, MARKUP_MARKDOWN, level};
    const struct document body = {stream, MARKUP_MARKDOWN, level + 1};
    struct summary summary = summary_of(result);

    document_heading(&title, "%s: %s", name, summary.word);
    document_paragraph(&body, TONE_STRONG, "%s", summary.sentence);
    summary_write_details(&body, &summary);
    sections_write(&body, result);
    summary_free(&summary);
}

static void add_row(struct table *table, const char *name, const json_t *result)
{
    struct summary summary = summary_of(result);

    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", name);
    table_add(table, ALIGN_LEFT, summary.tone, "%s", summary.word);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", summary.sentence);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s",
              json_text_at(json_object_get(result, "baseline"), "outcome"));
    table_end_row(table);
    summary_free(&summary);
}

/* Forges limit a comment's size, so only what needs attention is given in full. */
static void write_several(FILE *stream, const json_t *results)
{
    static const char *const headings[] = {"result", "verdict", "finding", "baseline", NULL};
    const struct document document = {stream, MARKUP_MARKDOWN, 2};
    struct summary summary = summary_of_all(results);
    json_t *sorted = results_by_urgency(results), *result;
    struct table table = {0};
    const char *name;

    document_heading(&document, "%s", summary.sentence);
    document_paragraph(&document, TONE_PLAIN, "%s", summary.details.items[0]);
    for (const char *const *heading = headings; *heading; heading++)
        table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", *heading);
    table_end_row(&table);
    json_object_foreach (sorted, name, result)
        add_row(&table, name, result);
    document_table(&document, &table);
    json_object_foreach (sorted, name, result)
        if (query_needs_attention(result) || query_is_scan(result))
            write_one(stream, document.level + 1, name, result);
    json_decref(sorted);
    summary_free(&summary);
}

void markdown_write(FILE *stream, const json_t *results)
{
    const char *name;
    const json_t *only = query_only_result(results, &name);

    if (only)
        write_one(stream, 2, name, only);
    else
        write_several(stream, results);
}
