#include "baseline/entry.h"

#include "baseline/platform.h"

#include <strings.h>

static void add_metric(struct entry *entry, const struct metric_tally *tally, size_t launches)
{
    const struct result_axis axis = axis_of_run(&entry->options);
    const struct metric *worst = tally->worst->metric;
    struct recorded_metric *metric = LIST_PUSH(entry->metrics);

    *metric = (struct recorded_metric){.name = pool_printf("%s", worst->name),
                                       .verdict = worst->judgement.verdict,
                                       .slope = axis_rate(&axis, worst->judgement.slope),
                                       .retained = known((double)tally->retained),
                                       .peak = known((double)tally->peak),
                                       .unit = worst->unit};
    if (metric->verdict != VERDICT_GROWING)
        return;
    metric->lowest_slope = axis_rate(&axis, tally->lowest_slope);
    metric->growing_ranks = (double)tally->growing_ranks;
    metric->intermittent = tally->growing_launches < launches;
    metric->growing_launches = metric->intermittent ? (double)tally->growing_launches : 0;
}

static void add_phase(struct entry *entry, const struct rank *rank, size_t index)
{
    const struct phase *phase = &rank->phases[index];
    struct recorded_phase *recorded = LIST_FIND(entry->phases, phase->name);

    if (!recorded) {
        recorded = LIST_PUSH(entry->phases);
        recorded->name = pool_printf("%s", phase->name);
    }
    for (const struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        if (!metric->gated || metric->unit != UNIT_BYTES ||
            (phase->estimated && metric_is_surveyed(metric)))
            continue;

        struct recorded_change *largest = LIST_FIND(recorded->changes, metric->name);
        const double bytes = (double)metric->phase_changes[index];
        if (largest)
            largest->bytes = fmax(largest->bytes, bytes);
        else
            *LIST_PUSH(recorded->changes) =
                (struct recorded_change){pool_printf("%s", metric->name), bytes};
    }
}

struct entry entry_from_measurement(const struct measurement *measurement,
                                    const struct measure_options *options)
{
    const struct launch *worst = measurement_worst_launch(measurement);
    const struct texts names = measurement_metric_names(measurement);
    const bool count_was_set =
        worst->count_use == COUNT_TAKEN || (options->iterations > 0 && !worst->stop);
    struct entry entry = {
        .platform = platform_of(worst->libraries, worst->world_size),
        .iterations = count_was_set ? launch_count_to_repeat(worst) : worst->iterations,
        .launches = (int64_t)measurement->launch_count,
        .options = *options,
        .tolerances = DEFAULT_TOLERANCES,
    };

    FOR_EACH (name, names) {
        const struct metric_tally tally = measurement_tally(measurement, *name);
        if (tally.worst->metric->gated)
            add_metric(&entry, &tally, measurement->launch_count);
        else
            *LIST_PUSH(entry.ungated) = *name;
    }
    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (size_t j = 0; j < launch->rank_count; j++)
            for (size_t k = 0; k < launch->ranks[j].phase_count; k++)
                add_phase(&entry, &launch->ranks[j], k);
    }
    return entry;
}

/* The names of a list's items, which can be changed through these. */
struct names {
    LIST_OF(const char **);
};

#define ADD_NAMES(names, list)                                                                     \
    FOR_EACH (named, list)                                                                         \
    *LIST_PUSH(names) = &named->name

/* Returns whether it is there now. One that the run has too is spelt as it was meant. */
static bool adopt_letter_case(struct names written, const char *name, struct texts measured)
{
    FOR_EACH (own, written)
        if (strcmp(**own, name) == 0)
            return true;
    FOR_EACH (own, written) {
        if (strcasecmp(**own, name) == 0 && !texts_contain(measured, **own)) {
            **own = name;
            return true;
        }
    }
    return false;
}

/* A program may rename its gauges, but memslope's own metrics keep their names. */
static bool is_misspelt(const char *written, const char *name)
{
    if (metric_name_is_builtin(name))
        return text_nearest(written, &name, 1) != NULL;
    return library_of_metric(name) && text_is_typo_of(written, name);
}

static int match_metrics(struct names written, const struct entry *measured, bool only_bytes)
{
    struct texts names = texts_from(measured->ungated, 0);

    FOR_EACH (metric, measured->metrics)
        *LIST_PUSH(names) = metric->name;
    FOR_EACH (metric, measured->metrics) {
        if ((only_bytes && metric->unit != UNIT_BYTES) ||
            adopt_letter_case(written, metric->name, names))
            continue;
        FOR_EACH (own, written)
            if (is_misspelt(**own, metric->name) && !texts_contain(names, **own))
                return error_set("unknown metric \"%s\"; did you mean \"%s\"?", **own,
                                 metric->name);
    }
    return 0;
}

int entry_match_names(struct entry *edited, const struct entry *measured)
{
    struct names metrics = {0}, phases = {0};
    struct texts measured_phases = {0};

    ADD_NAMES(metrics, edited->metrics);
    ADD_NAMES(phases, edited->phases);
    FOR_EACH (cause, edited->causes)
        FOR_EACH (metric, measured->metrics)
            if (strcasecmp(cause->metric, metric->name) == 0 &&
                !LIST_FIND(measured->metrics, cause->metric))
                cause->metric = metric->name;
    FOR_EACH (phase, measured->phases)
        *LIST_PUSH(measured_phases) = phase->name;
    FOR_EACH (name, measured_phases)
        adopt_letter_case(phases, *name, measured_phases);

    if (match_metrics(metrics, measured, false) != 0)
        return -1;
    FOR_EACH (phase, edited->phases) {
        struct names changes = {0};

        ADD_NAMES(changes, phase->changes);
        if (changes.count > 0 && match_metrics(changes, measured, true) != 0)
            return error_prefix("phases.%s", phase->name);
    }
    return 0;
}
