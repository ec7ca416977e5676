#include "baseline/entry.h"

#include "baseline/environment.h"
#include "baseline/options.h"
#include "measure/launch/ticks.h"
#include "support/error.h"
#include "support/json.h"

#include <strings.h>

json_t *entry_default_tolerances(void)
{
    return json_pack("{s:f, s:f, s:f, s:s}", "slope", 0.05, "slope_elsewhere", 0.25, "retained",
                     0.05, "retained_bytes", "2MiB");
}

static json_t *metric_entry(const struct metric_tally *tally, size_t launches)
{
    const struct judgement *worst = &tally->worst->metric->judgement;
    json_t *metric = json_pack("{s:s, s:o}", "verdict", verdict_name(worst->verdict), "slope",
                               json_measured(worst->slope));

    if (worst->verdict == VERDICT_GROWING) {
        json_object_set_new(metric, "lowest_slope", json_measured(tally->lowest_slope));
        json_object_set_new(metric, "growing_ranks",
                            json_integer((json_int_t)tally->growing_ranks));
    }
    if (worst->verdict == VERDICT_GROWING && tally->growing_launches < launches) {
        json_object_set_new(metric, "intermittent", json_true());
        json_object_set_new(metric, "growing_launches",
                            json_integer((json_int_t)tally->growing_launches));
    }
    json_object_set_new(metric, "retained", json_integer(tally->retained));
    json_object_set_new(metric, "peak", json_integer(tally->peak));
    return metric;
}

static json_t *metrics_entry(const struct measurement *measurement)
{
    struct string_list names = measurement_metric_names(measurement);
    json_t *metrics = json_object();

    for (size_t i = 0; i < names.count; i++) {
        struct metric_tally tally = measurement_tally(measurement, names.items[i]);
        if (tally.worst->metric->gated)
            json_object_set_new(metrics, names.items[i],
                                metric_entry(&tally, measurement->launch_count));
    }
    string_list_free(&names);
    return metrics;
}

static void add_phase(json_t *phases, const struct rank *rank, size_t index)
{
    const struct phase *phase = &rank->phases[index];

    if (!json_object_get(phases, phase->name))
        json_object_set_new(phases, phase->name, json_object());

    json_t *changes = json_object_get(phases, phase->name);
    for (const struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        const json_t *largest = json_object_get(changes, metric->name);
        bool is_exact = !phase->estimated || !metric_is_surveyed(metric);

        if (metric->gated && metric->unit == UNIT_BYTES && is_exact &&
            (!largest || metric->phase_changes[index] > json_integer_value(largest)))
            json_object_set_new(changes, metric->name, json_integer(metric->phase_changes[index]));
    }
}

static json_t *phases_entry(const struct measurement *measurement)
{
    json_t *phases = json_object();

    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (size_t j = 0; j < launch->rank_count; j++)
            for (size_t k = 0; k < launch->ranks[j].phase_count; k++)
                add_phase(phases, &launch->ranks[j], k);
    }
    return phases;
}

json_t *entry_from_measurement(const struct measurement *measurement,
                               const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    json_t *entry = environment_of(launch), *phases = phases_entry(measurement);
    bool count_was_set = launch->took_count || (options->iterations > 0 && !launch->stop);

    json_object_set_new(
        entry, "iterations",
        json_integer(count_was_set ? launch_count_to_repeat(launch) : launch->iterations));
    json_object_set_new(entry, "launches", json_integer((json_int_t)measurement->launch_count));
    json_object_set_new(entry, "options", baseline_options_json(options));
    json_object_set_new(entry, "tolerances", entry_default_tolerances());
    json_object_set_new(entry, "metrics", metrics_entry(measurement));
    if (json_object_size(phases) > 0)
        json_object_set(entry, "phases", phases);
    json_decref(phases);
    ticks_to_seconds(json_object_get(entry, "metrics"), options);
    return entry;
}

/* `names` are what the run has, so a key that is one of them is spelt as it was meant. */
static void adopt_letter_case(json_t *recorded, const char *name, const struct string_list *names)
{
    const char *written;
    json_t *value;

    if (json_object_get(recorded, name))
        return;
    json_object_foreach (recorded, written, value) {
        if (strcasecmp(written, name) == 0 && !string_list_contains(names, written)) {
            json_object_set(recorded, name, value);
            json_object_del(recorded, written);
            return;
        }
    }
}

/* A program may rename its gauges, but memslope's own metrics keep their names. */
static bool is_misspelt(const char *written, const struct metric *metric)
{
    if (metric->series < BUILTIN_METRICS)
        return text_nearest(written, (const char *[]){metric->name}, 1) != NULL;
    return metric_name_is_from_probe(metric->name) && text_is_typo_of(written, metric->name);
}

static int match_metric(json_t *recorded, const struct metric *metric,
                        const struct string_list *names)
{
    const char *written;
    json_t *value;

    adopt_letter_case(recorded, metric->name, names);
    if (json_object_get(recorded, metric->name))
        return 0;
    json_object_foreach (recorded, written, value)
        if (is_misspelt(written, metric) && !string_list_contains(names, written))
            return error_set("unknown metric \"%s\"; did you mean \"%s\"?", written, metric->name);
    return 0;
}

static int match_metric_everywhere(const json_t *entry, const struct metric *metric,
                                   const struct string_list *names)
{
    const char *phase;
    json_t *changes;

    if (match_metric(json_object_get(entry, "metrics"), metric, names) != 0)
        return -1;
    json_object_foreach (json_object_get(entry, "phases"), phase, changes)
        if (metric->unit == UNIT_BYTES && match_metric(changes, metric, names) != 0)
            return error_prefix("phases.%s", phase);
    return 0;
}

static void match_phase_names(const json_t *entry, const struct measurement *measurement)
{
    json_t *measured = phases_entry(measurement), *changes;
    struct string_list names = {0};
    const char *name;

    json_object_foreach (measured, name, changes)
        string_list_add(&names, name);
    for (size_t i = 0; i < names.count; i++)
        adopt_letter_case(json_object_get(entry, "phases"), names.items[i], &names);
    string_list_free(&names);
    json_decref(measured);
}

int entry_match_metric_names(const json_t *entry, const struct measurement *measurement)
{
    struct string_list names = measurement_metric_names(measurement);
    int result = 0;

    match_phase_names(entry, measurement);
    for (size_t i = 0; i < names.count && result == 0; i++) {
        const struct metric *metric = measurement_tally(measurement, names.items[i]).worst->metric;
        if (metric->gated)
            result = match_metric_everywhere(entry, metric, &names);
    }
    string_list_free(&names);
    return result;
}
