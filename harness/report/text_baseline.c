#include "report/text_baseline.h"

#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/status.h"

void text_baseline_cell(struct table *table, const json_t *result, const char *metric)
{
    const json_t *compared = json_object_get(json_object_get(result, "baseline"), "metrics");

    if (!compared)
        return;
    if (!metric) {
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "baseline");
        return;
    }

    const json_t *recorded = json_object_get(compared, metric);
    const json_t *measured = query_metric(result, metric);
    const char *outcome = json_text_at(recorded, "outcome");
    enum tone tone = json_text_is(recorded, "outcome", "same") ? TONE_PLAIN : tone_of(outcome);

    if (!recorded)
        table_add(table, ALIGN_LEFT, TONE_FAINT, "not compared");
    else if (json_text_is(recorded, "verdict", "growing"))
        table_add(table, ALIGN_LEFT, tone, "%s: %s%s", outcome,
                  json_true_at(recorded, "intermittent") ? "sometimes " : "",
                  sentence_amount(measured, json_number_at(recorded, "slope")).text);
    else
        table_add(table, ALIGN_LEFT, tone, "%s: %s", outcome, json_text_at(recorded, "verdict"));
}

static PRINTF_LIKE(2, 3) void say(const struct terminal *terminal, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    terminal_paragraph_take(terminal, xvasprintf(format, arguments));
    va_end(arguments);
}

static void print_comparison(const struct terminal *terminal, const json_t *baseline)
{
    const json_t *entry = json_object_get(baseline, "entry");
    bool exact = json_text_is(baseline, "match", "exact");
    size_t index;
    json_t *item;

    json_array_foreach (json_object_get(baseline, "differences"), index, item)
        say(terminal, "%s: %s.", json_text_at(item, "outcome"), json_text_at(item, "text"));
    json_array_foreach (json_object_get(baseline, "not_recorded"), index, item)
        say(terminal, "The entry lacks %s, so it is not compared.", json_string_value(item));
    json_array_foreach (json_object_get(baseline, "not_measured"), index, item)
        say(terminal, "The entry has %s, which this run did not judge.", json_string_value(item));
    if (!exact)
        say(terminal,
            "That is the nearest entry, for another %s, so the wider tolerance applies and "
            "one-time memory is not compared.",
            json_text_is(baseline, "match", "other build") ? "build" : "version");
    if (json_text_is(baseline, "outcome", "better"))
        say(terminal, "%sRecord the improvement with --update-baseline.",
            exact && json_true_at(baseline, "strict") ? "--strict fails this. " : "");
    terminal_paragraph(terminal, json_text_at(entry, "reason"));
    terminal_paragraph(terminal, json_text_at(entry, "link"));
}

void text_baseline(const struct terminal *terminal, const json_t *result)
{
    const json_t *baseline = json_object_get(result, "baseline");
    const char *outcome = json_text_at(baseline, "outcome"), *file = json_text_at(baseline, "file");
    const json_t *entry = json_object_get(baseline, "entry");
    FILE *stream = terminal->stream;

    if (!json_is_object(baseline))
        return;
    fputc('\n', stream);
    terminal_print(terminal, tone_of(outcome), "baseline: %s", outcome);
    if (entry) {
        fprintf(stream, ", against %s in %s\n", json_text_at(entry, "description"), file);
        print_comparison(terminal, baseline);
    } else if (json_text_is(baseline, "outcome", "recorded")) {
        fprintf(stream, " for %s in %s\n", json_text_at(baseline, "for"), file);
    } else if (json_text_is(baseline, "outcome", "refused")) {
        fprintf(stream, ", so %s is unchanged\n", file);
        if (json_number_at(result, "status") != STATUS_USAGE) /* else the error says why */
            say(terminal, "A failed, skipped or inconclusive run is never recorded.");
    } else if (!json_text_is(baseline, "outcome", "none")) {
        fputc('\n', stream); /* a result that was trimmed to the outcome */
    } else {
        fprintf(stream, ", as %s has no entry for %s\n", file, json_text_at(baseline, "for"));
        say(terminal,
            "The run is judged as if there were no baseline. --update-baseline adds one.");
    }
}
