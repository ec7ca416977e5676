#include "measure/launch/collect.h"

#include "measure/job/nodes.h"
#include "measure/launch/clocked.h"
#include "measure/launch/looks.h"
#include "measure/launch/resident.h"
#include "measure/launch/ticks.h"
#include "measure/provenance/library.h"
#include "record/protocol.h"
#include "record/reader.h"
#include "support/files.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_libraries(struct launch *launch, const struct record *record)
{
    for (size_t i = 0; i < record->library_count; i++) {
        bool listed = false;
        FOR_EACH (library, launch->libraries)
            listed |= strcmp(library->path, record->libraries[i].path) == 0;
        if (!listed)
            *LIST_PUSH(launch->libraries) = library_identify(&record->libraries[i]);
    }
}

static int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void note_pressure(struct record_pressure *tightest, const struct record_pressure *rank)
{
    if (rank->written > tightest->written)
        tightest->written = rank->written;
    if (rank->last_mappings > tightest->last_mappings) {
        tightest->first_mappings = rank->first_mappings;
        tightest->last_mappings = rank->last_mappings;
    }
    tightest->descriptor_limit = lower(tightest->descriptor_limit, rank->descriptor_limit);
    tightest->thread_limit = lower(tightest->thread_limit, rank->thread_limit);
    tightest->address_space_left = lower(tightest->address_space_left, rank->address_space_left);
}

static void note_worst(struct launch *launch, const struct metric *metric,
                       const struct sketch *series)
{
    struct worst_metric *worst = launch_metric(launch, metric->name);
    const int rank = launch->ranks[launch->rank_count - 1].number;

    if (!worst)
        worst = ARRAY_PUSH(launch->metrics, launch->metric_count);
    if (metric->judgement.verdict == VERDICT_GROWING) {
        worst->growing_ranks += worst->growing_ranks == 0 || worst->last_growing_rank != rank;
        worst->last_growing_rank = rank;
    }
    if (!worst->metric || metric_is_worse(metric, worst->metric)) {
        worst->metric = metric;
        worst->rank_index = launch->rank_count - 1;
        worst->series = *series;
    }
}

static struct record *copy_record(const struct record *record)
{
    const size_t size = record_size(record->series_count);

    return memcpy(xmalloc(size), record, size);
}

/* Cuts the record's tear-down off. `whole` still has it, and is NULL unless the clock ticked. */
static void judge_process(struct launch *launch, struct rank *rank, struct record *record,
                          const struct record *whole, const struct relative *process,
                          const struct measure_options *options)
{
    const int64_t stacks_end = ticks_cut_teardown(record, options);

    rank_judge(rank, record, process->path, options);
    rank->stacks_end = stacks_end;
    rank->worker_of = process->elder ? process->elder->pid : 0;
    rank->is_repeated = options->repeat;
    rank->left_loop = record->exited_at_once && record->began &&
                      record->iterations < launch->planned - 1 &&
                      record->iterations != record->own_count;

    /* The stacks take what is suppressed or cached out of a series, but it is still resident. */
    struct record *unrefined = copy_record(record);
    attribution_refine(launch->attribution, rank, record, options, &launch->libraries);
    looks_refine(launch->attribution, rank, record, options);
    if (whole)
        clocked_judge(launch->attribution, rank, whole, options);
    if (!launch->is_running)
        rank_judge_surges(rank, record, launch->max_growth, options->capacity);
    rank->resident = resident_explain(rank, unrefined);
    free(unrefined);
}

/* A job's charts show all of it. */
static void note_series(struct launch *launch, const struct rank *rank, const struct record *record,
                        const struct record *of_job)
{
    for (const struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        const struct record *shown = of_job && !metric->refinement.suppressed ? of_job : record;
        note_worst(launch, metric, &shown->series[metric->series].sketch);
    }
}

/* False if it is a worker that does not count. */
static bool add_rank(struct launch *launch, struct record *record, const struct relative *process,
                     const struct relatives *all, const struct measure_options *options)
{
    struct rank *rank = ARRAY_PUSH(launch->ranks, launch->rank_count);
    const int failure = worker_settle(process, record, options);
    struct record *whole = options->tick_every > 0 ? copy_record(record) : NULL;

    if (!process->is_filter)
        launch->measured_seconds += (double)record->iterations * options->tick_every;
    launch->most_resident =
        fmax(launch->most_resident,
             fmax((double)record->peak.resident, (double)record->series[METRIC_RSS].sketch.peak));
    judge_process(launch, rank, record, whole, process, options);
    rank->failure = failure;

    const bool counts = worker_counts(all, process, rank, record, options, &launch->workers);
    if (all->totals)
        rank->starts_at = totals_add(all->totals, process, whole, counts ? rank : NULL);
    if (counts)
        note_series(launch, rank, record, options->is_job ? whole : NULL);
    free(whole);
    if (!counts) {
        rank_free(&launch->ranks[--launch->rank_count]);
        return false;
    }

    if (launch->rank_count == 1)
        launch->pressure = record->pressure;
    note_pressure(&launch->pressure, &record->pressure);
    if (record->lineage.leader)
        return true;
    if (record->clock.last.value >= launch->clock.last.value)
        launch->clock = record->clock;
    if (record->iterations > launch->iterations)
        launch->iterations = record->iterations;
    if (rank_was_stopped(rank) && (!launch->stop || rank->iterations < launch->stopped_at)) {
        launch->stop = rank->state;
        launch->stopped_at = rank->iterations;
    }
    return true;
}

/* It did not ask to be measured, so what keeps it from that fails nothing. */
static void collect_follower(struct launch *launch, const struct relative *process,
                             const struct relatives *all, const struct measure_options *options)
{
    struct record *record = process->elder ? record_read(process->path) : NULL;

    if (process->elder && (!record || *record->fault))
        launch->workers.unmeasured++;
    else if (record && record->iterations > 0 && add_rank(launch, record, process, all, options))
        note_libraries(launch, record);
    free(record);
}

static void collect_record(struct launch *launch, const struct relative *process,
                           const struct relatives *all, const struct measure_options *options,
                           struct collection *collection)
{
    const char *path = process->path;
    struct record *record = record_read(path);

    if (!record) {
        if (!collection->unreadable) /* the file's name starts with the rank */
            collection->unreadable =
                xasprintf("rank %ld: %s", strtol(basename(path), NULL, 10), error_message());
        return;
    }
    collection->marked = true;
    collection->began |= record->began || record->asked_count;
    collection->ran_own_count |= record->began && record->iterations == record->own_count;
    if (record->world_size > collection->world_size)
        collection->world_size = record->world_size;
    if (record->state == RECORD_SKIPPED && !collection->skip_reason)
        collection->skip_reason = xstrdup(record->skip_reason);
    if (*record->fault && !collection->fault)
        collection->fault = xstrndup(record->fault, sizeof record->fault);
    note_libraries(launch, record);
    if (record->iterations > 0)
        add_rank(launch, record, process, all, options);
    else if (record->began && (record->state == RECORD_RUNNING || record->exit_status != 0) &&
             !process->was_dismissed && !collection->failed_early)
        collection->failed_early = text_printable(record->program);
    free(record);
}

struct collection collect_records(struct launch *launch, const struct measure_options *options,
                                  const struct launcher *launcher)
{
    struct collection collection = {0};
    struct string_list paths = {0};

    if (folder_list(launch->folder, FILE_RECORD_SUFFIX, &paths) != 0)
        collection.unreadable = xstrdup(error_message());
    launch->bystander_count = ticks_drop_bystanders(&paths, options);

    struct relatives all = relatives_read(launch->folder, &paths, &launch->workers);
    if (options->is_job)
        all.totals = totals_new(&all, launch->started_at, options->tick_every);
    FOR_EACH (process, all)
        if (process->lineage.leader)
            collect_follower(launch, process, &all, options);
        else
            collect_record(launch, process, &all, options, &collection);
    if (all.totals)
        nodes_judge(launch, all.totals, options->tick_every);
    totals_free(all.totals);
    free(all.items);
    string_list_free(&paths);

    /* A serial run inside someone's job inherits that job's rank, which is not ours to report. */
    if (launcher->words.count == 0 && protocol_world_size() + protocol_rank() > 0) {
        collection.world_size = 0;
        for (size_t i = 0; i < launch->rank_count; i++)
            if (launch->ranks[i].number == protocol_rank())
                launch->ranks[i].number = 0;
    }
    library_sort(&launch->libraries);
    return collection;
}

void collection_free(struct collection *collection)
{
    free(collection->skip_reason);
    free(collection->fault);
    free(collection->unreadable);
    free(collection->failed_early);
}
