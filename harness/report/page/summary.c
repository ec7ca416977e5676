#include "report/page/summary.h"

#include "report/page/transcript.h"
#include "report/query.h"
#include "report/text_report.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_URGENT = 3 };

static const char *word_for(const json_t *result)
{
    if (query_is_scan(result))
        return json_text_is(result, "kind", "bisect") ? "bisect" : "scan";
    return json_text_at(result, "verdict");
}

/* Growth that the baseline knows of is no alarm, and a pass that it fails is one. */
static enum tone tone_for(const json_t *result)
{
    const enum tone tone = tone_of(word_for(result));

    if (query_is_scan(result) || json_text_is(result, "verdict", "skipped"))
        return TONE_FAINT;
    if (query_needs_attention(result))
        return tone == TONE_GOOD ? TONE_BAD : tone;
    return tone == TONE_BAD ? TONE_UNSURE : tone;
}

struct summary summary_of(const json_t *result)
{
    struct summary summary = {.word = word_for(result), .tone = tone_for(result)};
    struct string_list lines = transcript_lines(text_report_headline, result);
    const char *first = lines.count > 0 ? lines.items[0] : "";
    char *lead = xasprintf("%s:", summary.word);

    first += text_starts_with(first, lead) ? strlen(lead) : 0;
    summary.sentence = xstrdup(first + strspn(first, " "));
    for (size_t i = 1; i < lines.count; i++)
        string_list_add(&summary.details, lines.items[i]);
    string_list_free(&lines);
    free(lead);
    return summary;
}

void summary_write_details(const struct document *document, const struct summary *summary)
{
    for (size_t i = 0; i < summary->details.count; i++)
        document_paragraph(document, TONE_FAINT, "%s", summary->details.items[i]);
}

void summary_free(struct summary *summary)
{
    free(summary->sentence);
    string_list_free(&summary->details);
}

static char *tally_text(const json_t *results)
{
    json_t *counts = json_object(), *item;
    struct string_list parts = {0};
    const char *name;

    json_object_foreach ((json_t *)results, name, item) {
        const bool known = json_text_is(item, "verdict", "growing") && !query_needs_attention(item);
        const char *word = known ? "growing as their baselines record" : word_for(item);
        json_object_set_new(counts, word, json_real(json_number_at(counts, word) + 1));
    }
    json_object_foreach (counts, name, item)
        string_list_take(&parts, xasprintf("%.0f %s", json_number_value(item), name));

    char *list = string_list_join(&parts, ", "), *text = xasprintf("%s.", list);
    free(list);
    string_list_free(&parts);
    json_decref(counts);
    return text;
}

struct summary summary_of_all(const json_t *results)
{
    const size_t count = json_object_size(results);
    size_t urgent = 0, skipped = 0;
    struct summary summary = {.word = "passed", .tone = TONE_GOOD};
    const char *name;
    json_t *result;

    json_object_foreach ((json_t *)results, name, result) {
        urgent += query_needs_attention(result);
        skipped += json_text_is(result, "verdict", "skipped");
    }
    if (urgent > 0)
        summary = (struct summary){.word = "attention", .tone = TONE_BAD};
    else if (skipped == count)
        summary = (struct summary){.word = "skipped", .tone = TONE_FAINT};

    if (urgent > 0)
        summary.sentence =
            xasprintf("%zu of %zu results need%s attention", urgent, count, urgent == 1 ? "s" : "");
    else if (skipped > 0)
        summary.sentence =
            xasprintf("%zu of %zu results passed, and %zu %s skipped", count - skipped, count,
                      skipped, skipped == 1 ? "was" : "were");
    else
        summary.sentence = xasprintf("All %zu results passed", count);

    json_t *sorted = results_by_urgency(results);
    string_list_take(&summary.details, tally_text(sorted));
    json_decref(sorted);
    return summary;
}

/* 0 comes first. */
static int urgency_of(const json_t *result)
{
    if (query_needs_attention(result))
        return 0;
    if (query_is_scan(result) || json_text_is(result, "verdict", "growing"))
        return 1;
    return json_text_is(result, "verdict", "skipped") ? LEAST_URGENT : 2;
}

json_t *results_by_urgency(const json_t *results)
{
    json_t *sorted = json_object(), *result;
    const char *name;

    for (int urgency = 0; urgency <= LEAST_URGENT; urgency++)
        json_object_foreach ((json_t *)results, name, result)
            if (urgency_of(result) == urgency)
                json_object_set(sorted, name, result);
    return sorted;
}
