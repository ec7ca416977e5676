#include "model/result.h"

#include "model/libraries.h"
#include "support/units.h"

struct result_axis axis_of_run(const struct measure_options *options)
{
    if (options->tick_every > 0)
        return (struct result_axis){.unit = "second", .step = options->tick_every};
    return (struct result_axis){0};
}

double axis_rate(const struct result_axis *axis, double per_sample)
{
    return round_measured(axis->step ? per_sample / axis->step : per_sample);
}

double axis_position(const struct result_axis *axis, double sample)
{
    return round_measured(axis->origin + (axis->step ? sample * axis->step : sample));
}

struct result *result_new(enum verdict verdict)
{
    return POOL_NEW(struct result, .format = RESULT_FORMAT, .verdict = verdict);
}

struct result *result_of_failure(const char *reason, enum status status)
{
    struct result *result = result_new(VERDICT_FAILED);

    result->reason = reason;
    result->status = known(status);
    result_finish(result);
    return result;
}

const struct result_metric *result_metric(const struct result *result, const char *name)
{
    return result ? LIST_FIND(result->metrics, name) : NULL;
}

const char *result_unit(const struct result *result, const char *metric)
{
    const struct result_metric *found = result_metric(result, metric);

    return found ? found->unit : "";
}

bool metric_is_gated(const struct result_metric *metric)
{
    return metric && metric->gated != ANSWER_NO;
}

bool metric_grows(const struct result_metric *metric)
{
    return metric_is_gated(metric) && metric->verdict == VERDICT_GROWING;
}

bool metric_fails(const struct result_metric *metric)
{
    return metric_grows(metric) ||
           (metric_is_gated(metric) && metric->verdict == VERDICT_INCONCLUSIVE);
}

bool metric_has_unit(const struct result_metric *metric, const char *unit)
{
    return strcmp(metric->unit, unit) == 0;
}

/* A count that grows, such as threads, is usually why the bytes do. */
static bool is_more_telling(const struct result_metric *metric, const struct result_metric *than)
{
    if (metric->verdict != than->verdict)
        return metric->verdict > than->verdict;
    if (!metric_has_unit(metric, than->unit))
        return metric->verdict == VERDICT_GROWING && metric_has_unit(metric, "count");
    if (metric->verdict == VERDICT_BOUNDED)
        return metric->retained > than->retained;
    return metric->verdict == VERDICT_GROWING && metric->slope > than->slope;
}

/* Of a run: a logged series has no say in whether it counts. */
static const struct result_metric *gated_metric(const struct result *result, const char *name)
{
    const struct result_metric *metric = result_metric(result, name);

    return metric && metric->gated == ANSWER_YES ? metric : NULL;
}

bool result_metric_follows(const struct result *result, const struct result_metric *metric)
{
    const struct result_metric *cause =
        result->job ? gated_metric(result, rss_cause_words[metric->cause]) : NULL;

    return cause && cause != metric && cause->verdict >= metric->verdict;
}

const struct result_metric *result_deciding_metric(const struct result *result)
{
    if (!result)
        return NULL;

    const struct result_finding *left_handles = result_left_handles(result, NULL);
    if (left_handles)
        return result_metric(result, left_handles->metric);

    /* The heap wins a tie, in whatever order a file has its keys. */
    const struct result_metric *deciding = gated_metric(result, "heap");
    FOR_EACH (metric, result->metrics)
        if (metric_is_gated(metric) && !result_metric_follows(result, metric) &&
            (!deciding || is_more_telling(metric, deciding)))
            deciding = metric;
    return deciding;
}

const struct result_finding *result_left_handles(const struct result *result, const char *metric)
{
    FOR_EACH (finding, result->blame)
        if (metric ? strcmp(finding->metric, metric) == 0
                   : gated_metric(result, finding->metric) != NULL)
            return finding;
    return NULL;
}

bool result_shows_growth(const struct result *result)
{
    if (result && result->verdict == VERDICT_FAILED)
        FOR_EACH (metric, result->metrics)
            if (metric_grows(metric))
                return true;
    return result && result->verdict == VERDICT_GROWING;
}

bool result_needs_attention(const struct result *result)
{
    const bool by_status = result->status.known && result->verdict != VERDICT_FAILED;
    const double status = by_status ? result->status.value : verdict_status(result->verdict);

    return status != STATUS_PASS && status != STATUS_SKIPPED;
}

const char *result_step(const struct result *result)
{
    return result && *result->x.unit ? result->x.unit : "iteration";
}

double result_step_count(const struct result *result)
{
    return result->x.length.known ? result->x.length.value : result->iterations;
}

int result_rank_count(const struct result *result)
{
    return result->environment.ranks > 0 ? result->environment.ranks : (int)result->ranks.count;
}

const struct result_library *result_mpi(const struct result *result)
{
    FOR_EACH (library, result->libraries)
        if (library_name_is_mpi(library->name))
            return library;
    return NULL;
}

bool site_is_in_program(const struct result_site *site)
{
    return site && site->chain.items && site->chain.count == 0 && site->caller;
}

bool frames_are_equal(const struct result_frame *a, const struct result_frame *b)
{
    if (!a || !b)
        return a == b;
    return strcmp(a->function, b->function) == 0 && strcmp(a->module, b->module) == 0 &&
           strcmp(a->file, b->file) == 0 && a->line == b->line &&
           strcmp(a->offset, b->offset) == 0 && a->inlined == b->inlined &&
           a->tail_call == b->tail_call;
}
