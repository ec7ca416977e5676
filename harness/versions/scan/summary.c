/* From the candidates that were tried to what a scan's file and report show of them. */
#include "report/words/verdict.h"
#include "support/units.h"
#include "versions/scan/scanner.h"

/* A version that was growing when it failed says more than one that passed. */
static int interest(const struct scanner *scanner, const struct scan_candidate *candidate)
{
    return 2 * result_shows_growth(candidate->result) + candidate_is_decided(candidate) +
           (scanner_side(scanner, candidate) == SIDE_BAD);
}

/* The newest of those that grow, as upstream would want; for a bisection, its answer. */
static const struct scan_candidate *representative(const struct scanner *scanner,
                                                   enum scan_kind kind)
{
    const struct scan_boundary *found = scanner->boundaries.items;
    const struct scan_candidate *best = NULL;
    const char *bad = NULL;

    if (kind == SCAN_BISECT && scanner->boundaries.count > 0)
        bad = found->kind == BOUNDARY_FIXED ? found->before : found->after;
    FOR_EACH (each, scanner->all) {
        if (bad && strcmp((*each)->version, bad) == 0)
            return *each;
        if ((*each)->result && (!best || interest(scanner, *each) >= interest(scanner, best)))
            best = *each;
    }
    return best;
}

/* Bytes if they grow: a count of handles says less in a table of versions. */
static const char *common_metric(const struct scanner *scanner, const struct scan_candidate *shown)
{
    const struct result_metric *deciding = shown ? result_deciding_metric(shown->result) : NULL;

    if (scanner->criterion.metric)
        return scanner->criterion.metric;
    return !deciding || candidate_growth(shown, "heap") > 0 ? "heap" : deciding->name;
}

/* One metric down the table where that tells the truth, so that the slopes compare. */
static const struct result_metric *metric_to_show(const struct scanner *scanner,
                                                  const struct scan_candidate *candidate,
                                                  const char *common_name)
{
    const struct result *result = candidate->result;
    const struct result_metric *common = result_metric(result, common_name);
    const struct result_metric *deciding = result_deciding_metric(result);

    if (scanner_is_bad(scanner, common))
        return common;
    if (scanner_is_bad(scanner, deciding))
        return deciding;
    FOR_EACH (metric, result->metrics)
        if (scanner_is_bad(scanner, metric))
            return metric;
    if (common && (!result_shows_growth(result) || candidate_growth(candidate, common_name) > 0 ||
                   scanner->criterion.metric))
        return common;
    return deciding;
}

/* With --slope-above, a run that grows only slightly leaves open what it could not judge. */
static const char *doubt_of(const struct scanner *scanner, const struct scan_candidate *candidate)
{
    if (candidate->reason || scanner_side(scanner, candidate) != SIDE_UNDECIDED)
        return candidate->reason;
    FOR_EACH (metric, candidate->result->metrics)
        if (metric->gated == ANSWER_YES && !verdict_is_decided(metric->verdict))
            return sentence_verdict(candidate->result, metric);
    return NULL;
}

static struct scan_version describe(const struct scanner *scanner,
                                    const struct scan_candidate *candidate, const char *common)
{
    const char *doubt = doubt_of(scanner, candidate);
    const struct result_metric *metric = doubt ? NULL : metric_to_show(scanner, candidate, common);
    struct scan_version version = {
        .version = candidate->version,
        .label = candidate->label,
        .verdict = doubt && candidate_is_decided(candidate) ? VERDICT_INCONCLUSIVE
                                                            : candidate_verdict(candidate),
        .reason = doubt,
        .brief = candidate->brief,
        .confirmed = candidate->confirmed,
    };

    if (metric) {
        version.metric = metric->name;
        version.unit = metric->unit;
        version.slope = known(candidate_growth(candidate, metric->name));
    }
    if (candidate->result) {
        version.iterations = candidate->result->iterations;
        version.libraries = candidate->result->libraries;
        version.cached = answer(candidate->cached);
    }
    return version;
}

const struct scan *scanner_summary(const struct scanner *scanner, enum scan_kind kind,
                                   enum status status)
{
    const struct origin *origin = scanner->setup.origin;
    const struct scan_candidate *shown = representative(scanner, kind);
    struct scan *scan = POOL_NEW(
        struct scan, .format = RESULT_FORMAT, .kind = kind, .origin = origin->kind,
        .package = origin->name, .metric = common_metric(scanner, shown), .unit = "bytes",
        .boundaries = scanner->boundaries, .notes = scanner->notes, .status = known(status));

    if (scanner->criterion.slope > 0 || scanner->criterion.metric)
        scan->slope_above = known(round_measured(scanner->criterion.slope));
    FOR_EACH (candidate, scanner->all)
        if ((*candidate)->label)
            *LIST_PUSH(scan->versions) = describe(scanner, *candidate, scan->metric);
    if (shown) {
        scan->package = origin->name ? origin->name : shown->configuration.subject;
        scan->unit = result_unit(shown->result, scan->metric);
        scan->result_version = shown->version;
        scan->result = shown->result;
    }
    scan_finish(scan);
    return scan;
}
