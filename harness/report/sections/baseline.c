/* The run beside its baseline: the outcome, the entry that was taken, and each difference. */
#include "report/sections/sections.h"
#include "report/words/verdict.h"

void section_baseline_cell(struct table *table, const struct recorded_metric *recorded,
                           const char *unit)
{
    if (!recorded) {
        table_add(table, ALIGN_LEFT, TONE_FAINT, "not compared");
        return;
    }

    const enum outcome outcome = recorded->outcome;
    const char *before = recorded->verdict != VERDICT_GROWING
                             ? verdict_words[recorded->verdict]
                             : pool_printf("%s%s", recorded->intermittent ? "sometimes " : "",
                                           sentence_amount(unit, recorded->slope));
    table_add(table, ALIGN_LEFT, outcome == OUTCOME_SAME ? TONE_PLAIN : tone_of_outcome(outcome),
              pool_printf("%s: %s", outcome_words[outcome], before));
}

static struct texts comparison_remarks(const struct comparison *baseline)
{
    const bool exact = baseline->match == MATCH_EXACT;
    struct texts remarks = {0};

    FOR_EACH (difference, baseline->differences)
        texts_add(&remarks, "%s: %s.", outcome_words[difference->outcome], difference->text);
    FOR_EACH (metric, baseline->not_recorded)
        texts_add(&remarks, "The entry lacks %s, so it is not compared.", *metric);
    FOR_EACH (metric, baseline->not_measured)
        texts_add(&remarks, "The entry has %s, which this run did not judge.", *metric);
    if (!exact)
        texts_add(&remarks,
                  "That is the nearest entry, for another %s, so the wider tolerance applies and "
                  "one-time memory is not compared.",
                  baseline->match == MATCH_OTHER_BUILD ? "build" : "version");
    if (baseline->outcome == OUTCOME_BETTER)
        texts_add(&remarks, "%sRecord the improvement with --update-baseline.",
                  exact && baseline->strict ? "--strict fails this. " : "");
    *LIST_PUSH(remarks) = baseline->entry->reason;
    *LIST_PUSH(remarks) = baseline->entry->link;
    return remarks;
}

void section_baseline(struct document *document, const struct result *result)
{
    const struct comparison *baseline = result->baseline;

    if (!baseline)
        return;
    document_gap(document);
    document_line(document, 0, tone_of_outcome(baseline->outcome), "baseline: %s",
                  outcome_words[baseline->outcome]);
    if (baseline->entry) {
        document_span(document, TONE_PLAIN, ", against %s in %s", baseline->entry->description,
                      baseline->file);
        document_paragraphs(document, TONE_PLAIN, comparison_remarks(baseline));
    } else if (baseline->outcome == OUTCOME_RECORDED) {
        document_span(document, TONE_PLAIN, " for %s in %s", baseline->platform, baseline->file);
    } else if (baseline->outcome == OUTCOME_REFUSED) {
        document_span(document, TONE_PLAIN, ", so %s is unchanged", baseline->file);
        if (result->status.value != STATUS_USAGE) /* else the error says why */
            document_paragraph(document, TONE_PLAIN,
                               "A failed, skipped or inconclusive run is never recorded.");
    } else if (baseline->outcome == OUTCOME_NO_ENTRY) {
        document_span(document, TONE_PLAIN, ", as %s has no entry for %s", baseline->file,
                      baseline->platform);
        document_paragraph(
            document, TONE_PLAIN,
            "The run is judged as if there were no baseline. --update-baseline adds one.");
    }
}
