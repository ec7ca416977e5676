#include "run/run.h"

#include "baseline/compare.h"
#include "baseline/entry.h"
#include "baseline/environment.h"
#include "baseline/file.h"
#include "baseline/options.h"
#include "baseline/suppress_paths.h"
#include "measure/launch/gates.h"
#include "measure/provenance/provenance.h"
#include "measure/result/result.h"
#include "measure/search/search.h"
#include "measure/launch/watches.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>

enum { RECORDED_LAUNCHES = 3, LONGER_FACTOR = 4, LONGER_TRIES = 2, CONFIRMING_TRIES = 2 };

struct trial {
    const struct measure_options *given;
    const struct baseline_request *request;
    json_t *entries;
    const json_t *entry;            /* the one taken, or NULL */
    struct measure_options options; /* those given, and the entry's */
    struct measurement measurement;
    json_t *baseline; /* for the result */
};

static bool is_measured(const struct trial *trial)
{
    return measurement_outcome(&trial->measurement) == LAUNCH_MEASURED;
}

static enum status status_of_verdict(const struct measurement *measurement)
{
    if (measurement_outcome(measurement) != LAUNCH_MEASURED)
        return measurement_outcome(measurement) == LAUNCH_SKIPPED ? STATUS_SKIPPED : STATUS_FAILED;
    if (verdict_passes(measurement_verdict(measurement)))
        return STATUS_PASS;
    return measurement_verdict(measurement) == VERDICT_GROWING ? STATUS_GROWTH
                                                               : STATUS_INCONCLUSIVE;
}

/* A new leak, at a count that was chosen without it, could take all of the machine's memory. */
static int64_t unexpected_growth(const json_t *entry)
{
    double peak = 0;
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(entry, "metrics"), name, metric)
        peak = fmax(peak, json_number_at(metric, "peak"));
    return DEFAULT_MAX_GROWTH + (int64_t)fmin(LONGER_FACTOR * peak, 1e18);
}

static void take_entry(struct trial *trial, const json_t *entry)
{
    baseline_options_free(&trial->options);
    trial->entry = entry;
    trial->options = baseline_options_merge(trial->given, entry);
    if (entry && !trial->given->iterations)
        trial->options.unexpected_growth = unexpected_growth(entry);
    suppress_paths_take(&trial->options.suppress, entry, trial->request->path);
    if (trial->request->update && !trial->options.launches)
        trial->options.launches = (int64_t)json_number_at(entry, "launches");
    if (trial->request->update && !trial->options.launches)
        trial->options.launches = RECORDED_LAUNCHES;
}

/* Which libraries get loaded shows only in a launch. The shortest entry makes a wrong guess cheap.
 */
static const json_t *guess_entry(const struct trial *trial)
{
    double ranks = trial->given->ranks > 0 ? (double)trial->given->ranks : 1;
    const json_t *guess = NULL, *entry;
    size_t index;

    json_array_foreach (trial->entries, index, entry)
        if ((trial->given->launcher || json_number_at(entry, "ranks") == ranks) &&
            (!guess || json_number_at(entry, "iterations") < json_number_at(guess, "iterations")))
            guess = entry;
    return guess;
}

static bool is_for_mpi(const json_t *entry, enum mpi_family family)
{
    const char *name, *mpi = "";
    json_t *version;

    json_object_foreach (json_object_get(entry, "libraries"), name, version)
        mpi = library_name_is_mpi(name) ? name : mpi;
    return strcmp(mpi, mpi_family_name(family)) == 0;
}

/* Before a launch: some entry will be taken, and the options contradict every one that could be. */
static int check_contradiction(const struct trial *trial)
{
    const struct measure_options *given = trial->given;
    const double ranks = given->ranks > 0 ? (double)given->ranks : 1;
    const json_t *contradicted = NULL, *entry;
    size_t index;

    if (trial->request->update || (given->launcher && !given->ranks))
        return 0;
    json_array_foreach (trial->entries, index, entry)
        if (json_number_at(entry, "ranks") == ranks && baseline_options_check(given, entry) == 0)
            return 0;
    json_array_foreach (trial->entries, index, entry)
        if (!contradicted && json_number_at(entry, "ranks") == ranks &&
            is_for_mpi(entry, launcher_family_of(given->command.items[0])))
            contradicted = entry;
    if (contradicted && baseline_options_check(given, contradicted) != 0)
        return error_prefix("%s", trial->request->path);
    return 0;
}

static json_t *fingerprint(const struct measure_options *options)
{
    return json_pack("[IIo]", (json_int_t)options->iterations, (json_int_t)options->launches,
                     baseline_options_json(options));
}

static json_t *current_environment(const struct trial *trial)
{
    return environment_of(measurement_worst_launch(&trial->measurement));
}

/* Measures with the options of the entry for the libraries that the program turns out to load. */
static int measure_for_entry(struct trial *trial)
{
    take_entry(trial, guess_entry(trial));
    if (search_measure(&trial->options, &trial->measurement) != 0)
        return -1;
    if (!is_measured(trial))
        return 0;

    json_t *environment = current_environment(trial), *guessed = fingerprint(&trial->options);
    take_entry(trial, environment_choose_entry(trial->entries, environment));
    json_t *needed = fingerprint(&trial->options);
    bool guessed_right = json_equal(guessed, needed);

    json_decref(needed);
    json_decref(guessed);
    json_decref(environment);
    if (trial->entry && !trial->request->update &&
        baseline_options_check(trial->given, trial->entry) != 0)
        return error_prefix("%s", trial->request->path);
    if (!guessed_right && search_measure(&trial->options, &trial->measurement) != 0)
        return -1;
    if (gates_check(trial->given, &trial->measurement) != 0)
        return -1;
    if (trial->entry && (gates_check(&trial->options, &trial->measurement) != 0 ||
                         (!trial->request->update &&
                          entry_match_metric_names(trial->entry, &trial->measurement) != 0)))
        return error_prefix("%s", trial->request->path);
    return 0;
}

static void note(struct trial *trial, char *sentence)
{
    string_list_take(&trial->measurement.notes, sentence);
}

/* While it cannot tell, launches again for longer. False if a launch fails. */
static bool compare_decisively(struct trial *trial, struct comparison *comparison)
{
    int64_t longest = (int64_t)json_number_at(trial->entry, "iterations");

    for (int i = 0; i < LONGER_TRIES && longest < INT64_MAX / LONGER_FACTOR; i++)
        longest *= LONGER_FACTOR;
    while (is_measured(trial)) {
        json_decref(comparison->json);
        *comparison = baseline_compare(trial->entry, &trial->measurement, &trial->options);
        if (comparison->outcome != OUTCOME_INCONCLUSIVE || trial->options.iterations >= longest ||
            trial->measurement.limit != LIMIT_ITERATIONS)
            return true;
        note(trial, xasprintf("At %s iterations the run was inconclusive, so it was made longer.",
                              format_number((double)trial->options.iterations).text));
        trial->options.iterations *= LONGER_FACTOR;
        search_measure(&trial->options, &trial->measurement);
    }
    return false;
}

/* Twice, since growth that comes in half of all launches would escape a single rerun half the time.
 */
static bool confirm_worse(struct trial *trial, struct comparison *comparison)
{
    for (int i = 0; i < CONFIRMING_TRIES; i++) {
        search_measure(&trial->options, &trial->measurement);
        if (!compare_decisively(trial, comparison))
            return false;
        if (comparison->outcome == OUTCOME_WORSE)
            return true;
    }
    note(trial, xasprintf("The first run was worse than the baseline, but %d reruns did not "
                          "confirm it. --launches 16 would show growth that depends on the launch.",
                          CONFIRMING_TRIES));
    return true;
}

static enum status compare_with_entry(struct trial *trial)
{
    struct comparison comparison = {0};

    if (!compare_decisively(trial, &comparison) ||
        (comparison.outcome == OUTCOME_WORSE && !confirm_worse(trial, &comparison))) {
        json_decref(comparison.json);
        return status_of_verdict(&trial->measurement);
    }

    bool too_good =
        comparison.outcome == OUTCOME_BETTER && trial->request->strict && comparison.exact;
    trial->baseline = comparison.json;
    json_object_set_new(trial->baseline, "strict", json_boolean(trial->request->strict));
    if (comparison.outcome == OUTCOME_WORSE || too_good)
        return STATUS_GROWTH;
    return comparison.outcome == OUTCOME_INCONCLUSIVE ? STATUS_INCONCLUSIVE : STATUS_PASS;
}

static void conclude_without_entry(struct trial *trial, const char *outcome)
{
    json_t *environment = current_environment(trial);
    char *description = environment_describe(environment);

    trial->baseline = json_pack("{s:s, s:o}", "outcome", outcome, "for", json_text(description));
    free(description);
    json_decref(environment);
}

static enum status record_entry(struct trial *trial)
{
    json_t *entry = entry_from_measurement(&trial->measurement, &trial->options), *metric;
    enum status status = STATUS_PASS;
    const char *name;

    suppress_paths_store(entry, trial->request->path);
    json_object_foreach (json_object_get(entry, "metrics"), name, metric)
        if (json_text_is(metric, "verdict", "inconclusive"))
            status = STATUS_INCONCLUSIVE;
    if (status == STATUS_PASS && baseline_store(trial->request->path, entry) != 0)
        status = STATUS_USAGE;
    conclude_without_entry(trial, status == STATUS_PASS ? "recorded" : "refused");
    json_decref(entry);
    return status;
}

static enum status conclude(struct trial *trial)
{
    if (watches_check_found(&trial->options.watch, &trial->given->watch, &trial->measurement) != 0)
        return STATUS_USAGE;
    if (trial->request->path && is_measured(trial)) {
        if (trial->request->update)
            return record_entry(trial);
        if (trial->entry)
            return compare_with_entry(trial);
        conclude_without_entry(trial, "none");
    } else if (trial->request->update) {
        conclude_without_entry(trial, "refused");
    }
    return status_of_verdict(&trial->measurement);
}

/* Whatever can be refused without a launch. */
static int check_request(const struct trial *trial)
{
    if (trial->request->update && file_check_writable(trial->request->path) != 0)
        return -1;
    return check_contradiction(trial) == 0 ? watches_check_linked(trial->given) : -1;
}

static json_t *describe(const struct trial *trial, enum status status)
{
    char *error = xstrdup(error_message()); /* if there is one, it must outlive this work */
    json_t *result = result_from_measurement(&trial->measurement, &trial->options);

    if (trial->given->is_saved)
        provenance_add(result, trial->given->command.items[0]);
    json_object_set_new(result, "status", json_integer(status));
    if (trial->baseline) {
        json_object_set_new(trial->baseline, "file", json_text(trial->request->path));
        json_object_set_new(result, "baseline", trial->baseline);
    }
    error_set("%s", error);
    free(error);
    return result;
}

enum status trial_run(const struct measure_options *options, const struct baseline_request *request,
                      json_t **result)
{
    struct trial trial = {.given = options, .request = request};
    json_t *document = request->path ? baseline_read(request->path, request->update) : NULL;
    enum status status = STATUS_USAGE;

    trial.entries = json_object_get(document, "entries");
    if ((!request->path || document) && check_request(&trial) == 0 &&
        measure_for_entry(&trial) == 0)
        status = conclude(&trial);
    if (trial.measurement.launch_count > 0)
        *result = describe(&trial, status);
    measurement_free(&trial.measurement);
    baseline_options_free(&trial.options);
    json_decref(document);
    return status;
}
