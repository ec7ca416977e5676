#include "report/summary.h"

#include "report/sections/sections.h"
#include "report/words/blame.h"
#include "report/words/verdict.h"

enum urgency { URGENCY_ATTENTION, URGENCY_OF_INTEREST, URGENCY_PASSED, URGENCY_SKIPPED };

/* Growth that the baseline knows of is no alarm, and a pass that it fails is one. */
static enum tone tone_for(const struct result *result)
{
    const enum tone tone = tone_of_verdict(result->verdict);

    if (result->verdict == VERDICT_SKIPPED)
        return TONE_FAINT;
    if (result_needs_attention(result))
        return tone == TONE_GOOD ? TONE_BAD : tone;
    return tone == TONE_BAD ? TONE_UNSURE : tone;
}

/* Or the known growth would lead, and hide it. */
static void lead_with_new_cause(struct summary *summary, const struct result *result)
{
    const struct comparison *baseline = result->baseline;
    bool knew_growth = false;

    if (!baseline || baseline->new_causes.count == 0)
        return;
    FOR_EACH (metric, baseline->metrics)
        knew_growth |= metric->verdict == VERDICT_GROWING;
    if (!knew_growth)
        return;

    const struct cause *cause = baseline->new_causes.items;
    struct texts details = {0};
    texts_add(&details, "In all, %s.", summary->sentence);
    texts_add_all(&details, summary->details);
    summary->details = details;
    summary->sentence =
        pool_printf("%s grows %s per %s %s, which the baseline lacks", cause->metric,
                    sentence_amount(result_unit(result, cause->metric), cause->slope),
                    result_step(result), cause_describe(cause));
}

struct summary summary_of_run(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);
    struct summary summary = {verdict_words[result->verdict], .tone = tone_for(result)};

    if (*result->reason || !deciding) {
        summary.sentence = *result->reason ? result->reason : "the result holds no gated metric";
        return summary;
    }
    summary.sentence = sentence_verdict(result, deciding);
    *LIST_PUSH(summary.details) = sentence_detail(result, deciding);
    FOR_EACH (metric, result->metrics)
        if (metric != deciding && metric_fails(metric))
            texts_add(&summary.details, "Also, %s.", sentence_verdict(result, metric));
    blame_add_remarks(&summary.details, result);
    lead_with_new_cause(&summary, result);
    return summary;
}

struct summary summary_of(const struct result_file *file)
{
    struct document conclusions = {0};
    struct texts details = {0};

    if (!file->scan)
        return summary_of_run(file->run);
    section_boundaries(&conclusions, file->scan);
    for (size_t i = 1; i < conclusions.count; i++)
        *LIST_PUSH(details) = conclusions.items[i].text;
    return (struct summary){scan_kind_words[file->scan->kind], TONE_FAINT,
                            conclusions.items[0].text, details};
}

const char *summary_outcome(const struct result_file *file)
{
    return !file->scan && file->run->baseline ? outcome_words[file->run->baseline->outcome] : "";
}

static bool has_verdict(const struct result_file *file, enum verdict verdict)
{
    return !file->scan && file->run->verdict == verdict;
}

static enum urgency urgency_of(const struct result_file *file)
{
    if (result_file_needs_attention(file))
        return URGENCY_ATTENTION;
    if (file->scan || has_verdict(file, VERDICT_GROWING))
        return URGENCY_OF_INTEREST;
    return has_verdict(file, VERDICT_SKIPPED) ? URGENCY_SKIPPED : URGENCY_PASSED;
}

struct result_files files_by_urgency(struct result_files files)
{
    struct result_files sorted = {0};

    for (enum urgency urgency = 0; urgency <= URGENCY_SKIPPED; urgency++)
        FOR_EACH (file, files)
            if (urgency_of(file) == urgency)
                *LIST_PUSH(sorted) = *file;
    return sorted;
}

static const char *tally_word(const struct result_file *file)
{
    if (file->scan)
        return scan_kind_words[file->scan->kind];
    if (has_verdict(file, VERDICT_GROWING) && !result_file_needs_attention(file))
        return "growing as their baselines record";
    return verdict_words[file->run->verdict];
}

static const char *tally_text(struct result_files files)
{
    struct {
        LIST_OF(struct tally {
            const char *name;
            size_t count;
        });
    } tallies = {0};
    struct texts parts = {0};

    FOR_EACH (file, files) {
        struct tally *tally = LIST_FIND(tallies, tally_word(file));
        tally = tally ? tally : LIST_PUSH(tallies);
        *tally = (struct tally){tally_word(file), tally->count + 1};
    }
    FOR_EACH (tally, tallies)
        texts_add(&parts, "%zu %s", tally->count, tally->name);
    return texts_join(parts, ", ");
}

struct summary summary_of_all(struct result_files files)
{
    const size_t count = files.count;
    size_t urgent = 0, skipped = 0;
    struct summary summary = {"passed", .tone = TONE_GOOD};

    FOR_EACH (file, files) {
        urgent += result_file_needs_attention(file);
        skipped += has_verdict(file, VERDICT_SKIPPED);
    }
    if (urgent > 0)
        summary = (struct summary){"attention", .tone = TONE_BAD};
    else if (skipped == count)
        summary = (struct summary){"skipped", .tone = TONE_FAINT};

    if (urgent > 0)
        summary.sentence = pool_printf("%zu of %zu results need%s attention", urgent, count,
                                       urgent == 1 ? "s" : "");
    else if (skipped > 0)
        summary.sentence =
            pool_printf("%zu of %zu results passed, and %zu %s skipped", count - skipped, count,
                        skipped, skipped == 1 ? "was" : "were");
    else
        summary.sentence = pool_printf("All %zu results passed", count);
    texts_add(&summary.details, "%s.", tally_text(files_by_urgency(files)));
    return summary;
}
