#include "report/summary.h"

#include "report/sections/sections.h"
#include "report/words/blame.h"
#include "report/words/causes.h"
#include "report/words/holders.h"
#include "report/words/job.h"
#include "report/words/progress.h"
#include "report/words/verdict.h"

enum {
    LARGE_COST = 1000000,   /* a pass that keeps this much says so at once */
    DWARFING_FACTOR = 8,    /* `rss` comes first if it outgrows the gated metrics by this, */
    LEAST_GROWTH = 1000000, /* and has grown by this much; */
    LEAST_RISE = 16000000,  /* or by this much, where it may have stopped */
};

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

/* The gated metric that keeps the most bytes, or NULL. */
static const struct result_metric *largest_keeper(const struct result *result)
{
    const struct result_metric *largest = NULL;

    FOR_EACH (metric, result->metrics)
        if (metric->gated == ANSWER_YES && metric_has_unit(metric, "bytes") &&
            (!largest || metric->retained > largest->retained))
            largest = metric;
    return largest;
}

static bool dwarfs(const struct result *result, const struct result_metric *rss,
                   const struct result_metric *deciding)
{
    const double rise = rise_in_loop(rss);

    if (rss->cause == RSS_HEAP || rss->cause == RSS_MAPPED || !metric_has_unit(deciding, "bytes"))
        return false;
    if (deciding->verdict == VERDICT_INCONCLUSIVE &&
        rise < DWARFING_FACTOR * rise_in_loop(deciding))
        return false;
    if (rss->verdict == VERDICT_GROWING && rss->cause != RSS_UNSTATED)
        return rise >= LEAST_GROWTH && rss->slope >= DWARFING_FACTOR * deciding->slope;
    /* Growth that goes on matters more than a rise that has stopped, or must. */
    if (metric_grows(deciding) && (verdict_passes(rss->verdict) || rss->cause == RSS_FIRST_TOUCH))
        return false;
    return rise >= LEAST_RISE && rise >= DWARFING_FACTOR * rise_in_loop(largest_keeper(result));
}

const struct result_metric *summary_lead_metric(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);
    const struct result_metric *rss = deciding ? rss_rising_ungated(result) : NULL;

    if (deciding && result->job && verdict_passes(deciding->verdict) &&
        result_metric(result, "rss"))
        return result_metric(result, "rss");
    return rss && dwarfs(result, rss, deciding) ? rss : deciding;
}

/* The first line, and what it has left unsaid of `rss` and the deciding metric. */
static void write_lead(struct summary *summary, const struct result *result,
                       const struct result_metric *deciding)
{
    const struct result_metric *rss = rss_rising_ungated(result), *keeper = largest_keeper(result);
    const bool rss_leads = summary_lead_metric(result) != deciding;
    const bool passes = verdict_passes(deciding->verdict);

    summary->sentence = rss_leads ? sentence_rss(result, rss) : sentence_verdict(result, deciding);
    if (rss_leads)
        texts_add(&summary->details, "rss is not gated, and %s.",
                  sentence_verdict(result, deciding));
    *LIST_PUSH(summary->details) = sentence_detail(result, deciding);
    if (rss && !rss_leads && rss->verdict == VERDICT_GROWING &&
        (passes || (rss->cause > RSS_MAPPED && rise_in_loop(rss) >= LEAST_GROWTH)))
        texts_add(&summary->details, "Also, %s. That is not gated.", sentence_rss(result, rss));

    if (!passes || !keeper || keeper->retained < LARGE_COST || keeper->within_capacity)
        return;
    if (keeper == deciding && deciding->verdict == VERDICT_BOUNDED && !rss_leads)
        return; /* its own sentence has the amount */
    summary->sentence = pool_printf("%s%s %s", summary->sentence,
                                    rss_leads || deciding->verdict != VERDICT_FLAT ? ";" : ", but",
                                    sentence_kept(result, keeper));
}

static void write_job_lead(struct summary *summary, const struct result *result,
                           const struct result_metric *deciding)
{
    summary->sentence = sentence_verdict(result, deciding);
    job_add_forecast(&summary->details, result);
    if (verdict_passes(deciding->verdict))
        job_add_reasons(&summary->details, result);
    else
        *LIST_PUSH(summary->details) = sentence_detail(result, deciding);
}

static struct summary summary_of_findings(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);
    struct summary summary = {verdict_words[result->verdict], .tone = tone_for(result)};

    if (*result->reason || !deciding) {
        summary.sentence = *result->reason ? result->reason : "the result holds no gated metric";
        return summary;
    }
    (result->job ? write_job_lead : write_lead)(&summary, result, deciding);
    FOR_EACH (metric, result->metrics)
        if (metric != deciding && metric_fails(metric) && !result_metric_follows(result, metric))
            texts_add(&summary.details, "Also, %s.", sentence_verdict(result, metric));
    blame_add_remarks(&summary.details, result);
    holders_add_remarks(&summary.details, result);
    lead_with_new_cause(&summary, result);
    return summary;
}

struct summary summary_of_run(const struct result *result)
{
    struct summary summary = summary_of_findings(result);

    if (result->running) {
        summary.word = pool_printf("%s so far", summary.word);
        *LIST_PUSH(summary.details) = progress_remark(result);
    }
    return summary;
}

static struct summary summary_of_sweep(const struct result_file *file)
{
    const struct sweep *sweep = file->sweep;
    const bool has_failed = sweep->status.value == STATUS_FAILED;
    struct summary summary = {verdict_words[has_failed ? VERDICT_FAILED : sweep->verdict],
                              has_failed ? TONE_BAD : tone_for(file->run), sweep_sentence(sweep),
                              TEXTS_OF(sweep_tally(sweep))};

    texts_add_all(&summary.details, sweep->notes);
    return summary;
}

struct summary summary_of(const struct result_file *file)
{
    struct document conclusions = {0};
    struct texts details = {0};

    if (file->sweep)
        return summary_of_sweep(file);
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
    if (file->sweep && file->sweep->baseline)
        return outcome_words[file->sweep->baseline->outcome];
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
    struct result_files sorted = {.each_in_full = files.each_in_full};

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
