#include "versions/scan/candidate.h"

#include "launch/process.h"
#include "report/words/verdict.h"
#include "support/map.h"
#include "versions/cache/results.h"
#include "versions/progress.h"

/* As between builds in a baseline: a slope this much higher is worse. */
static const double WORSE_SLOPE_FACTOR = 1.25;

/* Growth often ends in a failure, as when memory runs out, so what was seen of it is said too. */
static const char *why_undecided(const struct result *result)
{
    const struct result_metric *metric = result_deciding_metric(result);

    if (verdict_is_decided(result->verdict))
        return NULL;
    if (result->verdict == VERDICT_INCONCLUSIVE && metric)
        return sentence_verdict(result, metric);
    if (!result_shows_growth(result))
        return result->reason;
    return pool_printf("%s. %s", result->reason, sentence_until_then(result));
}

static void launch(struct scan_candidate *candidate, const struct scan_setup *setup,
                   struct run_variant variant, const struct case_build *build)
{
    const struct baseline_request no_baseline = {0};
    struct measure_options options = *setup->options;
    struct result *result = NULL;

    if (options.announce) /* someone is watching, but a line per launch would bury the verdicts */
        progress_say("measuring %s", candidate->label);
    options.announce = NULL;
    options.is_saved = true; /* in the cache, from which a later --json may be answered */
    if (variant.budget > 0)
        options.budget = variant.budget;
    candidate->misused =
        case_measure(setup->test, build, &options, &no_baseline, &result) == STATUS_USAGE;
    candidate->result = result;
    candidate->reason =
        candidate->misused || !result ? pool_printf("%s", error_message()) : why_undecided(result);
}

/* Only a verdict is kept: a failure may be the machine's, and gone tomorrow. */
static void recall_or_launch(struct scan_candidate *candidate, const struct scan_setup *setup,
                             struct run_variant variant, const char *prefix,
                             const struct case_build *build)
{
    const uint64_t key =
        map_mix(map_mix(0, (uint64_t)(variant.budget * 1e3)), (uint64_t)variant.repeat);
    const char *path =
        cached_result_path(setup->test, setup->options, prefix, &build->executable, key);

    candidate->result = path && !setup->fresh ? cached_result_read(path) : NULL;
    candidate->cached = candidate->result != NULL;
    if (candidate->cached)
        return;
    launch(candidate, setup, variant, build);
    if (path && candidate_is_decided(candidate) && !process_interrupt())
        cached_result_write(path, candidate->result);
}

void candidate_measure(struct scan_candidate *candidate, const struct scan_setup *setup,
                       struct run_variant variant)
{
    const char *version = candidate->version;
    struct case_build build = {0};

    *candidate = (struct scan_candidate){version, origin_label(setup->origin, version),
                                         .brief = variant.budget > 0};

    const char *prefix = origin_install(setup->origin, version);
    if (prefix && case_build(setup->test, setup->options, prefix, &build) == 0)
        recall_or_launch(candidate, setup, variant, prefix, &build);
    else
        candidate->reason = pool_printf("%s", error_message());
    if (candidate->result)
        candidate->configuration = configuration_of(
            prefix, setup->origin->conda.package, &build.executable, candidate->result->libraries);
    case_build_remove(&build);
}

enum verdict candidate_verdict(const struct scan_candidate *candidate)
{
    if (!candidate->result || candidate->misused || candidate->result->verdict >= VERDICT_FAILED)
        return VERDICT_SKIPPED;
    return candidate->reason ? VERDICT_INCONCLUSIVE : candidate->result->verdict;
}

double candidate_growth(const struct scan_candidate *candidate, const char *metric)
{
    const struct result_metric *found = result_metric(candidate->result, metric);

    return metric_grows(found) ? found->slope : 0;
}

/* Growth in steps has a wide interval, and a slope that differs from run to run. */
static bool intervals_overlap(struct numbers a, struct numbers b)
{
    return numbers_at(a, 0) <= numbers_at(b, 1) && numbers_at(b, 0) <= numbers_at(a, 1);
}

const char *candidate_changed_metric(const struct scan_candidate *a, const struct scan_candidate *b)
{
    const char *changed = NULL;
    double widest = WORSE_SLOPE_FACTOR;

    FOR_EACH (metric, a->result->metrics) {
        const struct result_metric *other = result_metric(b->result, metric->name);
        const double first = candidate_growth(a, metric->name);
        const double second = candidate_growth(b, metric->name);
        double ratio = 1;

        if (!other)
            continue;
        if (first > 0 && second > 0 && !intervals_overlap(metric->interval, other->interval))
            ratio = fmax(first / second, second / first);
        else if ((first > 0 && verdict_passes(other->verdict)) ||
                 (second > 0 && verdict_passes(metric->verdict)))
            ratio = INFINITY;
        if (ratio > widest) {
            widest = ratio;
            changed = metric->name;
        }
    }
    return changed;
}
