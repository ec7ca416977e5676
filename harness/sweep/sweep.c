#include "sweep/sweep.h"

#include "analysis/by_cause.h"
#include "baseline/file.h"
#include "baseline/options.h"
#include "baseline/suite.h"
#include "baseline/suppress_paths.h"
#include "launch/process.h"
#include "measure/launch/watches.h"
#include "measure/measurement.h"
#include "support/files.h"
#include "support/map.h"
#include "sweep/workers.h"
#include "versions/cache/key.h"

/* ---- Before the tests ---- */

static int take_baseline(const struct baseline_request *request, struct worker_setup *setup)
{
    struct sweep_baseline *baseline = pool_alloc(sizeof *baseline);

    if (baseline_read_sweeps(request->path, request->update, baseline) != 0)
        return -1;
    if (request->update && (folder_make_path(pool_keep(path_parent(request->path)), 0777) != 0 ||
                            file_check_writable(request->path) != 0))
        return -1;

    const struct entry entry = {.iterations = setup->options.iterations,
                                .options = baseline->options};
    if (!request->update && baseline_options_check(&setup->options, &entry) != 0)
        return error_prefix("%s", request->path);
    setup->options = baseline_options_merge(&setup->options, &entry);
    suppress_paths_take(&setup->options.suppress, &entry, request->path);
    if (!request->update) {
        setup->baseline = baseline;
        setup->key = key_mix_file(setup->key, request->path);
    }
    return 0;
}

/* Whatever can be refused at once, since otherwise every test would fail of it. */
static int prepare(const struct sweep_plan *plan, struct worker_setup *setup)
{
    struct measure_options *options = &setup->options;
    struct measurement trial = {0};

    if (plan->baseline.path && take_baseline(&plan->baseline, setup) != 0)
        return -1;

    const bool refused = watches_check_syntax(options->watch) != 0 ||
                         attribution_prepare(&trial.attribution, options) != 0;
    measurement_free(&trial);
    if (refused)
        return -1;

    /* Each test has its own working folder. */
    FOR_EACH (path, options->suppress)
        *path = pool_keep(path_follow_links(*path));
    if (options->scratch)
        options->scratch = pool_keep(path_follow_links(options->scratch));
    options->repeat = options->is_saved = true;
    if (options->budget <= 0)
        options->budget = SWEEP_BUDGET_SECONDS;
    setup->key = key_mix_options(key_mix_self(setup->key), options);
    return 0;
}

/* ---- After them ---- */

static size_t count_not_reached(struct sweep_tests tests)
{
    size_t count = 0;

    FOR_EACH (test, tests)
        count += test->obstacle == OBSTACLE_NOT_REACHED;
    return count;
}

static void judge_test(struct sweep_test *test, const struct known_suite *suite,
                       const struct sweep_baseline *baseline)
{
    if (!suite) {
        test->needs_attention = test->verdict == VERDICT_GROWING;
    } else if (sweep_test_is_measured(test)) {
        known_suite_compare(suite, &baseline->tolerances, test);
        test->needs_attention = test->outcome == OUTCOME_WORSE;
    } else if (test->obstacle != OBSTACLE_NOT_REACHED && texts_contain(suite->tests, test->name)) {
        texts_add(&test->differences, "the baseline has it, but it can no longer be measured");
        test->needs_attention = true;
    }
}

static enum status status_of(const struct sweep *sweep)
{
    bool has_failed = sweep->verdict == VERDICT_FAILED || count_not_reached(sweep->tests) > 0;

    FOR_EACH (test, sweep->tests) {
        if (test->needs_attention && sweep_test_is_measured(test))
            return STATUS_GROWTH;
        has_failed |= test->needs_attention;
    }
    return has_failed ? STATUS_FAILED : STATUS_PASS;
}

static void remark_on(struct sweep_comparison *comparison, struct texts names, const char *what)
{
    if (names.count > 0)
        texts_add(&comparison->remarks, "%s: %s.", what, texts_join(names, ", "));
}

static void describe_comparison(struct sweep_comparison *comparison, const struct sweep *sweep,
                                const struct known_suite *suite, bool is_whole_suite)
{
    struct texts better = {0}, added = {0}, gone = {0};

    comparison->outcome = OUTCOME_SAME;
    FOR_EACH (test, sweep->tests) {
        const bool is_listed = texts_contain(suite->tests, test->name);

        if (test->outcome > comparison->outcome && (is_listed || test->outcome == OUTCOME_WORSE))
            comparison->outcome = test->outcome;
        if (test->outcome == OUTCOME_BETTER)
            *LIST_PUSH(better) = test->name;
        if (verdict_is_decided(test->verdict) && !is_listed)
            *LIST_PUSH(added) = test->name;
    }
    FOR_EACH (name, suite->tests)
        if (is_whole_suite && !LIST_FIND(sweep->tests, *name))
            *LIST_PUSH(gone) = *name;
    remark_on(comparison, better, "These no longer grow");
    remark_on(comparison, added, "The baseline lacks these tests");
    remark_on(comparison, gone, "These tests are no longer in the suite");
    if (comparison->remarks.count > 0)
        texts_add(&comparison->remarks, "--update-baseline records that.");
}

static enum status record(const struct sweep_plan *plan, const struct worker_setup *setup,
                          const struct sweep *sweep, struct sweep_comparison *comparison)
{
    FOR_EACH (test, sweep->tests)
        test->needs_attention = false;
    comparison->outcome = OUTCOME_REFUSED;
    if (status_of(sweep) != STATUS_PASS) {
        texts_add(&comparison->remarks,
                  "A sweep that is unfinished, or measured nothing, is never recorded.");
        return STATUS_FAILED;
    }
    if (baseline_store_sweep(comparison->file, sweep, &setup->options, !plan->is_whole_suite) != 0)
        return STATUS_USAGE;
    comparison->outcome = OUTCOME_RECORDED;
    return STATUS_PASS;
}

static struct sweep *conclude(const struct sweep_plan *plan, const struct worker_setup *setup,
                              struct sweep_tests tests)
{
    const struct sweep_baseline *baseline = setup->baseline;
    const struct known_suite *suite =
        baseline ? known_suite_for(baseline, by_cause_group(tests)->libraries) : NULL;
    struct sweep_comparison *comparison =
        POOL_NEW(struct sweep_comparison, OUTCOME_NO_ENTRY, .file = plan->baseline.path);

    FOR_EACH (test, tests)
        judge_test(test, suite, baseline);

    struct sweep *sweep = by_cause_group(tests);
    if (suite)
        describe_comparison(comparison, sweep, suite, plan->is_whole_suite);
    else if (baseline)
        texts_add(&comparison->remarks, "It has nothing for this MPI, so the sweep is judged as if "
                                        "there were no baseline. --update-baseline adds it.");
    sweep->status =
        known(plan->baseline.update ? record(plan, setup, sweep, comparison) : status_of(sweep));
    sweep->baseline = plan->baseline.path ? comparison : NULL;
    if (count_not_reached(tests) > 0)
        texts_add(&sweep->notes,
                  "It %s, so this is not the whole answer. The same command resumes it.",
                  process_interrupt() ? "was interrupted" : "ran out of time");
    sweep_finish(sweep);
    return sweep;
}

enum status sweep_run(const struct sweep_plan *plan, const struct measure_options *options,
                      struct sweep **sweep)
{
    struct worker_setup setup = {.options = *options};
    struct sweep_folder folder;
    struct schedule schedule;

    if (prepare(plan, &setup) != 0 ||
        schedule_make(&schedule, plan->suite, (double)plan->jobs) != 0 ||
        sweep_folder_open(&folder, plan->results) != 0)
        return STATUS_USAGE;
    if (plan->fresh)
        sweep_folder_clear_steps(&folder);

    /* Ranks spin while they wait, so they take a processor each even if the test does not say so.
     */
    FOR_EACH (turn, schedule)
        turn->processors = fmax(turn->processors, worker_ranks(turn->test, options));

    *sweep = conclude(plan, &setup, workers_run(&setup, &schedule, &folder, plan->stop_after));
    if (count_not_reached((*sweep)->tests) == 0 && (*sweep)->status.value != STATUS_USAGE)
        sweep_folder_clear_steps(&folder);
    sweep_folder_close(&folder);
    return (enum status)(*sweep)->status.value;
}
