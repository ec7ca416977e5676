#include "baseline/compare.h"

#include "baseline/entry.h"
#include "baseline/environment.h"
#include "baseline/options.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>

struct pair {
    const json_t *recorded, *measured; /* entries */
    json_t *tolerances;
    const char *step; /* what slopes are per */
    bool exact, gate_retained;
    json_t *differences; /* sentences */
};

struct subject {
    const char *name;
    enum unit unit;
    const json_t *recorded, *measured; /* the metric in each entry */
    enum outcome outcome;
};

static const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"same", "better", "inconclusive", "worse"};
    return names[outcome];
}

static PRINTF_LIKE(4, 5) void differ(const struct pair *pair, struct subject *subject,
                                     enum outcome outcome, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *sentence = xvasprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(pair->differences,
                          json_pack("{s:s, s:s, s:o}", "metric", subject->name, "outcome",
                                    outcome_name(outcome), "text", json_text(sentence)));
    free(sentence);
    if (outcome > subject->outcome)
        subject->outcome = outcome;
}

static struct formatted amount(const struct subject *subject, double value)
{
    return subject->unit == UNIT_BYTES ? format_bytes(value) : format_number(value);
}

static bool grows(const json_t *metric)
{
    return json_text_is(metric, "verdict", "growing");
}

static void compare_slopes(const struct pair *pair, struct subject *subject)
{
    const json_t *recorded = subject->recorded, *measured = subject->measured;
    double tolerance = json_number_at(pair->tolerances, "slope");
    double slope = json_number_at(measured, "slope"), highest = json_number_at(recorded, "slope");
    double lowest = json_number_at(recorded, "lowest_slope");
    double ranks = json_number_at(measured, "growing_ranks");
    double recorded_ranks = json_number_at(recorded, "growing_ranks");
    bool steady = !json_true_at(recorded, "intermittent");

    if (!pair->exact)
        tolerance = fmax(tolerance, json_number_at(pair->tolerances, "slope_elsewhere"));
    if (lowest <= 0 || lowest > highest)
        lowest = highest;

    if (slope > highest * (1 + tolerance) || (steady && slope < lowest * (1 - tolerance)))
        differ(pair, subject, slope > highest ? OUTCOME_WORSE : OUTCOME_BETTER,
               "%s grows %s per %s, %.0f%% %s the recorded %s (tolerance %g%%)", subject->name,
               amount(subject, slope).text, pair->step, 100 * fabs(slope / highest - 1),
               slope > highest ? "above" : "below", amount(subject, highest).text, 100 * tolerance);
    /* The worst rank's slope would hide a new, smaller leak on another. */
    if (steady && recorded_ranks > 0 && ranks > recorded_ranks)
        differ(pair, subject, OUTCOME_WORSE, "%s grows on %.0f ranks, and was recorded on %.0f",
               subject->name, ranks, recorded_ranks);
}

static void compare_growth(const struct pair *pair, struct subject *subject)
{
    const json_t *recorded = subject->recorded, *measured = subject->measured;

    if (json_text_is(measured, "verdict", "inconclusive"))
        differ(pair, subject, OUTCOME_INCONCLUSIVE, "%s is inconclusive", subject->name);
    else if (grows(measured) && grows(recorded))
        compare_slopes(pair, subject);
    else if (grows(measured))
        differ(pair, subject, OUTCOME_WORSE, "%s grows %s per %s, and was recorded as %s",
               subject->name, amount(subject, json_number_at(measured, "slope")).text, pair->step,
               json_text_at(recorded, "verdict"));
    else if (grows(recorded) && !json_true_at(recorded, "intermittent"))
        differ(pair, subject, OUTCOME_BETTER, "%s no longer grows; it was recorded at %s per %s",
               subject->name, amount(subject, json_number_at(recorded, "slope")).text, pair->step);
}

static enum outcome judge_size(const struct pair *pair, double measured, double recorded)
{
    double slack = fmax(json_number_at(pair->tolerances, "retained") * fabs(recorded),
                        (double)baseline_size(json_object_get(pair->tolerances, "retained_bytes")));

    if (measured > recorded + slack)
        return OUTCOME_WORSE;
    return measured < recorded - slack ? OUTCOME_BETTER : OUTCOME_SAME;
}

static void report_size(const struct pair *pair, struct subject *subject, enum outcome outcome,
                        const char *what, double measured, double recorded)
{
    if (outcome == OUTCOME_WORSE ||
        (outcome == OUTCOME_BETTER && !json_true_at(subject->recorded, "intermittent")))
        differ(pair, subject, outcome, "%s %s is %s, and was recorded at %s", subject->name, what,
               format_bytes(measured).text, format_bytes(recorded).text);
}

static const json_t *phase_change(const json_t *entry, const char *phase, const char *metric)
{
    return json_object_get(json_object_get(json_object_get(entry, "phases"), phase), metric);
}

/* At least 0: what is freed beyond that dates from before the first phase, as in MPI_Finalize. */
static double total_change(const json_t *entry, const char *metric)
{
    const char *phase;
    json_t *changes;
    double total = 0;

    json_object_foreach (json_object_get(entry, "phases"), phase, changes)
        total += json_number_at(changes, metric);
    return fmax(0, total);
}

static void compare_phases(const struct pair *pair, struct subject *subject)
{
    enum outcome overall = judge_size(pair, total_change(pair->measured, subject->name),
                                      total_change(pair->recorded, subject->name));
    const char *phase;
    json_t *changes;

    json_object_foreach (json_object_get(pair->recorded, "phases"), phase, changes) {
        const json_t *before = json_object_get(changes, subject->name);
        const json_t *now = phase_change(pair->measured, phase, subject->name);
        double recorded = json_number_value(before), measured = json_number_value(now);
        enum outcome outcome = judge_size(pair, measured, recorded);

        /* A phase that frees only mirrors the one that allocated, unless the sum has moved too. */
        if (!before || !now || (measured <= 0 && recorded <= 0 && outcome != overall))
            continue;
        char *what = xasprintf("change in phase '%s'", phase);
        report_size(pair, subject, outcome, what, measured, recorded);
        free(what);
    }
}

static void compare_one_time_memory(const struct pair *pair, struct subject *subject)
{
    static const char *const keys[] = {"retained", "peak"};
    bool same_length = json_number_at(pair->recorded, "iterations") ==
                       json_number_at(pair->measured, "iterations");

    if (!pair->gate_retained || !pair->exact || subject->unit != UNIT_BYTES ||
        (!same_length && (grows(subject->recorded) || grows(subject->measured))))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double recorded = json_number_at(subject->recorded, keys[i]);
        double measured = json_number_at(subject->measured, keys[i]);
        if (json_object_get(subject->recorded, keys[i]))
            report_size(pair, subject, judge_size(pair, measured, recorded), keys[i], measured,
                        recorded);
    }
    compare_phases(pair, subject);
}

static json_t *compare_metrics(const struct pair *pair, const struct measurement *measurement,
                               enum outcome *outcome)
{
    json_t *compared = json_object(), *measured;
    const char *name;

    json_object_foreach (json_object_get(pair->measured, "metrics"), name, measured) {
        const json_t *recorded = json_object_get(json_object_get(pair->recorded, "metrics"), name);
        if (!recorded)
            continue;

        struct subject subject = {name, measurement_tally(measurement, name).worst->metric->unit,
                                  recorded, measured, OUTCOME_SAME};
        compare_growth(pair, &subject);
        compare_one_time_memory(pair, &subject);
        if (subject.outcome > *outcome)
            *outcome = subject.outcome;

        json_t *json = json_deep_copy(recorded);
        json_object_set_new(json, "outcome", json_string(outcome_name(subject.outcome)));
        json_object_set_new(compared, name, json);
    }
    return compared;
}

static json_t *names_only_in(const json_t *first, const json_t *second)
{
    json_t *names = json_array(), *metric;
    const char *name;

    json_object_foreach (json_object_get(first, "metrics"), name, metric)
        if (!json_object_get(json_object_get(second, "metrics"), name))
            json_array_append_new(names, json_text(name));
    return names;
}

/* Phases too, where they are gated: one that was renamed or misspelt is no longer compared. */
static json_t *names_not_measured(const struct pair *pair)
{
    json_t *names = names_only_in(pair->recorded, pair->measured), *changes;
    const char *phase;

    json_object_foreach (json_object_get(pair->recorded, "phases"), phase, changes) {
        if (pair->gate_retained &&
            !json_object_get(json_object_get(pair->measured, "phases"), phase)) {
            char *name = xasprintf("phase '%s'", phase);
            json_array_append_new(names, json_text(name));
            free(name);
        }
    }
    return names;
}

static json_t *entry_summary(const json_t *entry)
{
    static const char *const texts[] = {"reason", "link"};
    char *description = environment_describe(entry);
    json_t *summary =
        json_pack("{s:o, s:O, s:O, s:O}", "description", json_text(description), "libraries",
                  json_object_get(entry, "libraries"), "ranks", json_object_get(entry, "ranks"),
                  "iterations", json_object_get(entry, "iterations"));

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*json_text_at(entry, texts[i]))
            json_object_set_new(summary, texts[i], json_text(json_text_at(entry, texts[i])));
    free(description);
    return summary;
}

static const char *describe_match(const struct pair *pair)
{
    if (pair->exact)
        return "exact";
    return environment_same_versions(pair->recorded, pair->measured) ? "other build"
                                                                     : "other version";
}

struct comparison baseline_compare(const json_t *entry, const struct measurement *measurement,
                                   const struct measure_options *options)
{
    json_t *measured = entry_from_measurement(measurement, options);
    const struct pair pair = {
        .recorded = entry,
        .measured = measured,
        .tolerances = entry_default_tolerances(),
        .exact = environment_matches_exactly(entry, measured),
        .step = options->tick_every > 0 ? "second" : "iteration",
        .gate_retained = string_list_contains(&options->gate, GATE_RETAINED),
        .differences = json_array(),
    };
    struct comparison comparison = {.exact = pair.exact};

    json_object_update(pair.tolerances, json_object_get(entry, "tolerances"));
    json_t *metrics = compare_metrics(&pair, measurement, &comparison.outcome);
    comparison.json = json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "outcome", outcome_name(comparison.outcome),
        "match", describe_match(&pair), "entry", entry_summary(entry), "tolerances",
        pair.tolerances, "differences", pair.differences, "metrics", metrics, "not_recorded",
        names_only_in(measured, entry), "not_measured", names_not_measured(&pair));
    json_decref(measured);
    return comparison;
}
