#include "run/run.h"

#include "baseline/compare.h"
#include "baseline/entry.h"
#include "baseline/file.h"
#include "baseline/options.h"
#include "baseline/platform.h"
#include "baseline/suppress_paths.h"
#include "measure/causes.h"
#include "measure/launch/gates.h"
#include "measure/launch/watches.h"
#include "measure/provenance/provenance.h"
#include "measure/result/result.h"
#include "measure/search/search.h"
#include "run/retry.h"
#include "support/files.h"
#include "support/units.h"

#include <stdlib.h>

struct run {
    const struct measure_options *given;
    const struct baseline_request *request;
    struct entries entries;
    struct entry *entry;            /* the one taken, or NULL */
    struct measure_options options; /* those given, and the entry's */
    struct measurement measurement;
    struct comparison *comparison;
};

void baseline_request_finish(struct baseline_request *request)
{
    const char *value = getenv("MEMSLOPE_UPDATE_BASELINES");

    request->update |= request->path && value && *value && strcmp(value, "0") != 0;
}

static bool is_measured(const struct run *run)
{
    return measurement_outcome(&run->measurement) == LAUNCH_MEASURED;
}

static enum status status_without_baseline(const struct run *run)
{
    return verdict_status(launch_conclusion(measurement_worst_launch(&run->measurement)));
}

static struct entry measured_entry(const struct run *run)
{
    struct entry entry = entry_from_measurement(&run->measurement, &run->options);

    entry.causes = causes_find(&run->measurement, &run->options, false);
    return entry;
}

static struct platform loaded_platform(const struct run *run)
{
    const struct launch *launch = measurement_worst_launch(&run->measurement);

    return platform_of(launch->libraries, launch->world_size);
}

/* A new leak, at a count that was chosen without it, could take all of the machine's memory. */
static int64_t unexpected_growth(const struct entry *entry)
{
    double peak = 0;

    FOR_EACH (metric, entry->metrics)
        peak = fmax(peak, metric->peak.value);
    return DEFAULT_MAX_GROWTH + (int64_t)fmin(LONGER_FACTOR * peak, 1e18);
}

static void take_entry(struct run *run, struct entry *entry)
{
    run->entry = entry;
    run->options = baseline_options_merge(run->given, entry);
    if (entry && !run->given->iterations)
        run->options.unexpected_growth = unexpected_growth(entry);
    if (entry)
        suppress_paths_take(&run->options.suppress, entry, run->request->path);
    if (run->request->update && !run->options.launches)
        run->options.launches = entry && entry->launches ? entry->launches : RECORDED_LAUNCHES;
}

static bool has_given_ranks(const struct run *run, const struct entry *entry)
{
    return entry->platform.ranks == (run->given->ranks > 0 ? run->given->ranks : 1);
}

/* Which libraries get loaded shows only in a launch. The shortest entry makes a wrong guess cheap.
 */
static struct entry *guess_entry(const struct run *run)
{
    struct entry *guess = NULL;

    FOR_EACH (entry, run->entries)
        if ((run->given->launcher || has_given_ranks(run, entry)) &&
            (!guess || entry->iterations < guess->iterations))
            guess = entry;
    return guess;
}

static int check_options(const struct run *run, const struct entry *entry)
{
    return baseline_options_check(run->given, entry) == 0 ? 0
                                                          : error_prefix("%s", run->request->path);
}

/* Before a launch: some entry will be taken, and the options contradict every one that could be. */
static int check_contradiction(const struct run *run)
{
    const struct measure_options *given = run->given;

    if (run->request->update || (given->launcher && !given->ranks))
        return 0;
    FOR_EACH (entry, run->entries)
        if (has_given_ranks(run, entry) && baseline_options_check(given, entry) == 0)
            return 0;
    FOR_EACH (entry, run->entries)
        if (has_given_ranks(run, entry) &&
            strcmp(platform_mpi(&entry->platform),
                   mpi_family_name(launcher_family_of(given->command.items[0]))) == 0)
            return check_options(run, entry);
    return 0;
}

/* Whatever can be refused without a launch. */
static int prepare(struct run *run)
{
    const struct baseline_request *request = run->request;

    if (request->path && baseline_read(request->path, request->update, &run->entries) != 0)
        return -1;
    if (request->update && (folder_make_path(pool_keep(path_parent(request->path)), 0777) != 0 ||
                            file_check_writable(request->path) != 0))
        return -1;
    return check_contradiction(run) == 0 ? watches_check_linked(run->given) : -1;
}

static int check_entry_names(struct run *run)
{
    if (gates_check(&run->options, &run->measurement) != 0)
        return -1;
    if (run->request->update)
        return 0;

    const struct entry measured = entry_from_measurement(&run->measurement, &run->options);
    return entry_match_names(run->entry, &measured);
}

/* Measures with the options of the entry for the libraries that the program turns out to load. */
static int measure(struct run *run)
{
    take_entry(run, guess_entry(run));
    if (search_measure(&run->options, &run->measurement) != 0)
        return -1;
    if (!is_measured(run))
        return 0;

    const struct measure_options guessed = run->options;
    const struct platform loaded = loaded_platform(run);
    take_entry(run, platform_choose_entry(run->entries, &loaded));
    if (run->entry && !run->request->update && check_options(run, run->entry) != 0)
        return -1;
    if (!baseline_options_agree(&guessed, &run->options) &&
        search_measure(&run->options, &run->measurement) != 0)
        return -1;
    if (gates_check(run->given, &run->measurement) != 0)
        return -1;
    return run->entry && check_entry_names(run) != 0 ? error_prefix("%s", run->request->path) : 0;
}

/* The comparison that stands, or NULL if a launch fails. */
static struct comparison *compare_until_sure(struct run *run)
{
    struct retry_state state = {.recorded_iterations = run->entry->iterations};
    struct texts *notes = &run->measurement.notes;

    for (; is_measured(run); search_measure(&run->options, &run->measurement)) {
        const struct entry measured = measured_entry(run);
        struct comparison *comparison = baseline_compare(run->entry, &measured);

        state.outcome = comparison->outcome;
        state.iterations = run->options.iterations;
        state.limit = run->measurement.search.ended_by;
        switch (retry_next(&state)) {
        case RETRY_NONE:
            return comparison;
        case RETRY_NONE_UNCONFIRMED:
            texts_add(
                notes,
                "The first run was worse than the baseline, but %d reruns did not confirm it. "
                "--launches 16 would show growth that depends on the launch.",
                CONFIRMING_RUNS);
            return comparison;
        case RETRY_LONGER:
            texts_add(notes, "At %s iterations the run was inconclusive, so it was made longer.",
                      format_number((double)run->options.iterations).text);
            run->options.iterations *= LONGER_FACTOR;
            break;
        case RETRY_TO_CONFIRM:
            state.confirming_runs++;
            break;
        }
    }
    return NULL;
}

static enum status compare(struct run *run)
{
    struct comparison *comparison = run->comparison = compare_until_sure(run);

    if (!comparison)
        return status_without_baseline(run);
    comparison->strict = run->request->strict;
    if (comparison->outcome == OUTCOME_WORSE ||
        (comparison->outcome == OUTCOME_BETTER && comparison->strict &&
         comparison->match == MATCH_EXACT))
        return STATUS_GROWTH;
    return comparison->outcome == OUTCOME_INCONCLUSIVE ? STATUS_INCONCLUSIVE : STATUS_PASS;
}

static void conclude_without_entry(struct run *run, enum outcome outcome)
{
    const struct platform loaded = loaded_platform(run);

    run->comparison = POOL_NEW(struct comparison, outcome, .platform = platform_describe(&loaded));
}

static enum status record(struct run *run)
{
    struct entry entry = measured_entry(run);
    enum status status = STATUS_PASS;

    suppress_paths_store(&entry, run->request->path);
    FOR_EACH (metric, entry.metrics)
        if (metric->verdict == VERDICT_INCONCLUSIVE)
            status = STATUS_INCONCLUSIVE;
    if (status == STATUS_PASS && baseline_store(run->request->path, &entry) != 0)
        status = STATUS_USAGE;
    conclude_without_entry(run, status == STATUS_PASS ? OUTCOME_RECORDED : OUTCOME_REFUSED);
    return status;
}

static enum status conclude(struct run *run)
{
    if (watches_check_found(run->options.watch, run->given->watch, &run->measurement) != 0)
        return STATUS_USAGE;
    if (run->request->path && is_measured(run)) {
        if (run->request->update)
            return record(run);
        if (run->entry)
            return compare(run);
        conclude_without_entry(run, OUTCOME_NO_ENTRY);
    } else if (run->request->update) {
        conclude_without_entry(run, OUTCOME_REFUSED);
    }
    return status_without_baseline(run);
}

static bool sees_past_free_lists(const struct result *result)
{
    FOR_EACH (site, result->sites)
        if (site->free_lists == FREE_LISTS_OFF)
            return true;
    return false;
}

static struct result *describe(const struct run *run, enum status status)
{
    const char *error = pool_printf("%s", error_message()); /* it must outlive this work */
    struct result *result = result_from_measurement(&run->measurement, &run->options);

    if (run->given->is_saved)
        provenance_add(result, run->given->command.items[0]);
    if (run->given->is_saved && run->options.repeat && result_shows_growth(result))
        result->causes =
            causes_find(&run->measurement, &run->options, sees_past_free_lists(result));
    result->status = known(status);
    result->baseline = run->comparison;
    if (run->comparison)
        run->comparison->file = run->request->path;
    result_finish(result);
    error_set("%s", error);
    return result;
}

enum status run_measure(const struct measure_options *options,
                        const struct baseline_request *request, struct result **result)
{
    struct run run = {.given = options, .request = request};
    const enum status status =
        prepare(&run) == 0 && measure(&run) == 0 ? conclude(&run) : STATUS_USAGE;

    if (run.measurement.launch_count > 0)
        *result = describe(&run, status);
    measurement_free(&run.measurement);
    return status;
}
