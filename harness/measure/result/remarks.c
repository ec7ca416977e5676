#include "measure/result/remarks.h"

#include "analysis/series/pace.h"
#include "launch/process.h"
#include "measure/search/policy.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const limit_clauses[] = {
    [LIMIT_NONE] = "that was enough",
    [LIMIT_ITERATIONS] = "that count was asked for",
    [LIMIT_PROGRAM] = "the program chose that count",
    [LIMIT_BUDGET] = "no more fit in --budget",
    [LIMIT_TIMEOUT] = "more might not fit in --timeout",
    [LIMIT_MAX_GROWTH] = "more would pass --max-growth",
    [LIMIT_WRITES] = "more would write over --max-growth bytes",
    [LIMIT_MEMORY] = "more could exhaust this machine's memory",
    [LIMIT_DISK] = "more could fill the disk",
    [LIMIT_DESCRIPTORS] = "more would exhaust the program's descriptors",
    [LIMIT_THREADS] = "more would start too many threads",
    [LIMIT_MAPPINGS] = "more would make too many mappings",
    [LIMIT_FAILURE] = "a longer launch failed",
    [LIMIT_LOST] = "blocks are being lost",
};

static const char *advise_longer(const struct measurement *measurement,
                                 const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    long long count =
        4 * (long long)(launch->by_calls ? launch_count_to_repeat(launch) : launch->iterations);

    switch (measurement->search.ended_by) {
    case LIMIT_PROGRAM:
        if (options->is_job)
            return "have the job run longer";
        if (options->tick_every > 0)
            return "have the program run longer, or tick more often with --tick-every";
        if (options->tick_on)
            return "have the program run more iterations, or put {n} where its arguments "
                   "give their number, so that --iterations applies";
        return "have the program run more iterations, or take its count from "
               "memslope_begin() so that --iterations applies";
    case LIMIT_BUDGET:
        return pool_printf("run longer with --budget %.0fs", ceil(4 * options_budget(options)));
    case LIMIT_TIMEOUT:
        return pool_printf("run longer with --timeout %.0fs", ceil(4 * options->timeout));
    case LIMIT_MAX_GROWTH:
    case LIMIT_WRITES:
        return pool_printf("run longer with --max-growth %.0fMiB",
                           ceil(4 * (double)options_max_growth(options) / (1 << 20)));
    default:
        return pool_printf("run longer with --iterations %lld", count < 64 ? 64 : count);
    }
}

const char *remarks_advice(const struct measurement *measurement,
                           const struct measure_options *options, const struct metric *metric)
{
    const char *longer = advise_longer(measurement, options);
    const enum doubt doubt = metric->judgement.doubt;

    if (doubt == DOUBT_TOO_NOISY)
        return pool_printf("%s, or leave it out with --ignore %s", longer, metric->name);
    if (doubt != DOUBT_TOO_SHORT && metric->unit == UNIT_BYTES)
        return pool_printf("%s, or give a known cache's size with --capacity", longer);
    return longer;
}

static void note_length(struct texts *notes, const struct measurement *measurement,
                        const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    struct formatted count = format_number((double)launch->iterations);

    if (launch->stop)
        texts_add(notes, "The loop was stopped after %s iterations: %s.",
                  format_number((double)launch->stopped_at).text,
                  limit_clauses[measurement->search.ended_by]);
    if (verdict_passes(launch_verdict(launch)) && launch->iterations < SEARCH_PASS_ITERATIONS &&
        measurement->search.ended_by != LIMIT_ITERATIONS && options->tick_every == 0)
        texts_add(notes,
                  "This pass rests on only %s iterations, as %s. A pool "
                  "can hide a leak from fewer than %s.",
                  count.text, limit_clauses[measurement->search.ended_by],
                  format_number(SEARCH_PASS_ITERATIONS).text);
}

/* Where the process that was judged is not simply the command. */
static void note_process(struct texts *notes, const struct launch *launch,
                         const struct measure_options *options)
{
    const struct rank *worst = launch->ranks;
    const char *command = basename(options->command.items[0]);
    size_t others = 0;

    if (launch->rank_count == 0)
        return;
    for (size_t i = 0; i < launch->rank_count; i++)
        if (rank_verdict(&launch->ranks[i]) > rank_verdict(worst))
            worst = &launch->ranks[i];
    for (size_t i = 0; i < launch->metric_count; i++) { /* of several alike, the steepest */
        const struct metric *metric = launch->metrics[i].metric;
        if (metric->gated && metric->judgement.verdict == rank_verdict(worst)) {
            worst = &launch->ranks[launch->metrics[i].rank_index];
            break;
        }
    }
    for (size_t i = 0; i < launch->rank_count; i++)
        others += launch->ranks[i].number == worst->number && &launch->ranks[i] != worst;

    if (others > 0 && verdict_passes(rank_verdict(worst)))
        texts_add(notes, "%zu processes were measured.", others + 1);
    else if (others > 0)
        texts_add(notes,
                  "%zu processes were measured, and the verdict is that of "
                  "%s (process %d).",
                  others + 1, worst->program, worst->pid);
    else if (worst->is_descendant || strcmp(worst->program, command) != 0)
        texts_add(notes, "Measured %s (process %d), which %s started.", worst->program, worst->pid,
                  command);
    if (launch->bystander_count > 0)
        texts_add(notes, "%zu other process%s ticked too few times to be judged.",
                  launch->bystander_count, launch->bystander_count == 1 ? "" : "es");
}

static void note_workers(struct texts *notes, const struct worker_tally *workers,
                         const struct measure_options *options)
{
    const struct result_axis axis = axis_of_run(options);
    const char *rate =
        pool_printf(" by up to %s per %s", format_bytes(axis_rate(&axis, workers->steepest)).text,
                    axis.unit ? axis.unit : "iteration");

    if (workers->ended_growing > 0)
        texts_add(notes,
                  "Child processes grew%s, but were not at work throughout the %s, so that is "
                  "bounded.",
                  workers->steepest > 0 ? rate : "", options->is_job ? "job" : "loop");
    if (workers->unmeasured > 0)
        texts_add(notes, "%zu child process%s could not be measured.", workers->unmeasured,
                  workers->unmeasured == 1 ? "" : "es");
    if (workers->other_users > 0)
        texts_add(notes, "%zu child process%s dropped root, and so could not be measured.",
                  workers->other_users, workers->other_users == 1 ? "" : "es");
    if (workers->crashes == 1)
        texts_add(notes, "A child process that was not measured died of %s.",
                  process_signal_name(workers->crash_signal));
    else if (workers->crashes > 1)
        texts_add(notes, "%zu child processes that were not measured died, the first of %s.",
                  workers->crashes, process_signal_name(workers->crash_signal));
}

static void note_surges(struct texts *notes, const struct launch *launch, double period)
{
    for (size_t i = 0; i < launch->metric_count; i++) {
        const struct metric *metric = launch->metrics[i].metric;
        const double onset = (double)metric->surge_onset;

        /* A course has its own way to say since when it rose. */
        if (onset > 0 && metric->judgement.to == 0)
            texts_add(
                notes,
                "%s took off after about %s%s, and its slope and sites are those from there on.",
                metric->name,
                (period > 0 ? format_duration(onset * period) : format_number(onset)).text,
                period > 0 ? "" : " iterations");
    }
}

/* A stack record that ends early is noted with the sites. */
static void note_gaps(struct texts *notes, const struct launch *launch)
{
    static const struct {
        enum gap gap;
        const char *what;
    } gaps[] = {
        {GAP_FRAMES, "Some stacks are over 256 frames deep, and lack their middle"},
        {GAP_MODULES, "The tracker's table of modules is full, so some frames have no name"},
        {GAP_MAPPINGS, "The tracker's table of mappings is full, so some have no stack"},
        {GAP_LIBRARIES, "The tracker's table of libraries is full, so some are not listed"},
    };
    unsigned found = 0;

    for (size_t i = 0; i < launch->rank_count; i++)
        found |= launch->ranks[i].gaps;
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (found & gaps[i].gap)
            texts_add(notes, "%s. The totals are exact.", gaps[i].what);
}

static void note_slowdown(struct texts *notes, const struct launch *launch)
{
    double early, late;

    if (pace_slows_down(&launch->clock, &early, &late))
        texts_add(notes,
                  "Time per iteration rises, from %s to %s, as when a list "
                  "that grows is searched each time.",
                  format_duration(early).text, format_duration(late).text);
}

static void note_allocator(struct texts *notes, const struct launch *launch)
{
    enum allocator_sight sight = ALLOCATOR_SEEN;

    for (size_t i = 0; i < launch->rank_count; i++)
        if (launch->ranks[i].allocator_sight > sight)
            sight = launch->ranks[i].allocator_sight;
    if (sight == ALLOCATOR_UNSEEN)
        texts_add(notes, "The program's allocator maps memory without calling mmap(), so mapped "
                         "leaves out any anonymous mapping that is made likewise.");
    else if (sight != ALLOCATOR_SEEN)
        texts_add(notes, "The mappings of the program's allocator cannot be told from others, so "
                         "mapped leaves out all anonymous ones; --gate rss would judge them.");
}

struct texts remarks_notes(const struct measurement *measurement,
                           const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    struct texts notes = texts_from(measurement->notes, 0);

    if (launch->outcome == LAUNCH_MEASURED)
        note_length(&notes, measurement, options);
    note_surges(&notes, launch, options->tick_every);
    note_process(&notes, launch, options);
    note_workers(&notes, &launch->workers, options);
    note_gaps(&notes, launch);
    if (options->tick_every == 0)
        note_slowdown(&notes, launch);
    note_allocator(&notes, launch);
    return notes;
}
