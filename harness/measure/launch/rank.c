#include "measure/launch/rank.h"

#include "analysis/series/surge.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * The clock, or another process's tick, finds a program in the middle of its work, so a level is
 * never exact. It passes if all that its noise could hide is a hundredth of it.
 */
static double negligible_rate(const struct sketch *series)
{
    return 0.01 * fabs((double)series->last.value) / fmax(1, (double)series->last.iteration);
}

/* A dictionary with a steady turnover moves between sizes that are some 10 kB apart. */
static double negligible_python_rate(int64_t iterations)
{
    enum { HIDDEN_BYTES = 128 << 10, SHORT_RUN = 256 }; /* the verdict allows for a shorter one */

    return HIDDEN_BYTES / fmax(SHORT_RUN, (double)iterations);
}

/* Such a move may come at any time, as may a counter's first value past 256, which is allocated. */
enum { PYTHON_LEEWAY = 16 << 10 };

static struct verdict_options how_to_judge(const struct metric *metric, const struct record *record,
                                           const struct measure_options *options)
{
    struct verdict_options how = VERDICT_EXACT_BYTES;

    if (metric->series < BUILTIN_METRICS) {
        const struct metric_spec *spec = &metric_specs[metric->series];
        how = (struct verdict_options){.quantum = spec->in_pages ? getpagesize() : 1,
                                       .max_floor = spec->max_floor,
                                       .slack = spec->slack_pages * getpagesize()};
    }
    how.capacity = metric->unit == UNIT_BYTES ? options->capacity : 0;
    if (options->tick_every > 0 || record->lineage.leader)
        how.max_floor =
            fmax(how.max_floor, negligible_rate(&record->series[metric->series].sketch));
    if (metric->series == METRIC_HEAP && record->garbage.state != GARBAGE_UNKNOWN) {
        how.max_floor = fmax(how.max_floor, negligible_python_rate(record->iterations));
        how.leeway = PYTHON_LEEWAY;
    }
    return how;
}

struct verdict_options metric_options_for_part(const struct metric *metric)
{
    struct verdict_options how = metric->how;

    how.capacity = 0;
    return how;
}

char *gauge_metric_name(const char *name)
{
    const bool clashes = strcmp(name, GATE_RETAINED) == 0 || metric_name_is_builtin(name);

    return clashes ? xasprintf("gauge.%s", name) : text_printable(name);
}

static bool is_gated(const struct metric *metric, const struct measure_options *options)
{
    if (texts_contain(options->ignore, metric->name))
        return false;
    if (texts_contain(options->gate, metric->name))
        return true;
    return options->is_job || !series_is_advisory(metric->series);
}

static bool could_hide(const struct record *record, size_t phase, int64_t change, double missing)
{
    const struct record_phase *recorded = &record->phases[phase];
    return recorded->surveyed_visits < recorded->visits && (double)change * missing > 0;
}

/* What the surveys of phases missed is shared among those that were seen to change that way. */
static void reconcile_phases(struct metric *metric, const struct record *record)
{
    const struct record_series *series = &record->series[metric->series];
    double missing = (double)series->phases_to - (double)series->phases_from, seen = 0;
    int64_t *changes = metric->phase_changes;

    for (size_t i = 0; i < record->phase_count; i++)
        missing -= (double)changes[i];
    for (size_t i = 0; i < record->phase_count; i++)
        seen += could_hide(record, i, changes[i], missing) ? (double)changes[i] : 0;
    for (size_t i = 0; i < record->phase_count && fabs(missing) < 1e18; i++)
        if (could_hide(record, i, changes[i], missing))
            changes[i] += llround(missing * (double)changes[i] / seen);
}

static char *name_series(const struct record *record, size_t index)
{
    const struct record_series *series = &record->series[index];

    if (index < BUILTIN_METRICS)
        return xstrdup(builtin_metric_name((enum builtin_metric)index));
    for (size_t i = BUILTIN_METRICS; !series->probe && i < record->series_count; i++)
        if (record->series[i].probe && strcmp(record->series[i].name, series->name) == 0)
            return xasprintf("gauge.%s", series->name);
    return gauge_metric_name(series->name);
}

static void add_metric(struct rank *rank, const struct record *record, size_t index,
                       const struct measure_options *options)
{
    const struct record_series *series = &record->series[index];
    struct metric *metric = ARRAY_PUSH(rank->metrics, rank->metric_count);

    metric->name = name_series(record, index);
    metric->unit = series->unit == UNIT_BYTES ? UNIT_BYTES : UNIT_COUNT;
    metric->series = index;
    metric->gated = is_gated(metric, options);
    metric->how = how_to_judge(metric, record, options);

    struct verdict_options how = metric->how;
    how.runaway = record->state == RECORD_STOPPED_BY_GROWTH && !series_is_advisory(index);
    metric->judgement = verdict_judge(&series->sketch, &how);
    metric->phase_changes = xcalloc(record->phase_count, sizeof *metric->phase_changes);
    memcpy(metric->phase_changes, series->phase_changes,
           record->phase_count * sizeof *metric->phase_changes);
    if (metric_is_surveyed(metric))
        reconcile_phases(metric, record);
}

void rank_judge(struct rank *rank, const struct record *record, const char *record_path,
                const struct measure_options *options)
{
    *rank = (struct rank){
        .number = record->rank,
        .pid = record->pid,
        .host = text_printable(record->host),
        .program = text_printable(record->program),
        .record_path = xstrdup(record_path),
        .state = record->state,
        .exit_status = record->exit_status,
        .shortage = record->pressure.shortage % SHORTAGE_KINDS,
        .gaps = record->gaps,
        .allocator_sight = record->allocator.sight,
        .garbage = record->garbage,
        .iterations = record->iterations,
        .probes = rank_probes_read(record),
    };
    for (size_t i = 0; i < record->phase_count; i++) {
        const struct record_phase *phase = &record->phases[i];
        *ARRAY_PUSH(rank->phases, rank->phase_count) = (struct phase){
            .name = text_printable(phase->name),
            .visits = phase->visits,
            .in_loop = phase->in_loop,
            .estimated = phase->surveyed_visits < phase->visits,
        };
    }
    /* A gauge that was first set after the last tick has no series. */
    for (size_t i = 0; i < record->series_count; i++)
        if (i < BUILTIN_METRICS ||
            (record->series[i].sketch.count > 0 && probes_allow_metric(record, i)))
            add_metric(rank, record, i, options);
}

void rank_judge_surges(struct rank *rank, const struct record *record, int64_t max_growth,
                       int64_t capacity)
{
    const int64_t cap = rank->state == RECORD_STOPPED_BY_GROWTH ? max_growth : 0;

    if (!cap && rank->state != RECORD_RUNNING && rank->exit_status == 0)
        return;
    for (struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        const struct sketch *series = &record->series[metric->series].sketch;
        const bool is_threads = metric->series == METRIC_THREADS;
        int64_t onset = 0;

        if (!metric->gated)
            continue;
        if (is_threads || metric->series == METRIC_FDS)
            onset = surge_judge_count(series, is_threads && cap, &metric->judgement);
        else if (metric->unit == UNIT_BYTES && metric->judgement.peak > capacity)
            onset = surge_judge(series, cap, &metric->judgement);
        metric->surge_onset = onset ? onset : metric->surge_onset;
    }
}

void rank_free(struct rank *rank)
{
    for (size_t i = 0; i < rank->metric_count; i++) {
        free(rank->metrics[i].name);
        free(rank->metrics[i].phase_changes);
    }
    for (size_t i = 0; i < rank->phase_count; i++)
        free(rank->phases[i].name);
    rank_probes_free(&rank->probes);
    free(rank->looks.caches);
    free(rank->looks.cached);
    free(rank->drains);
    free(rank->metrics);
    free(rank->phases);
    free(rank->host);
    free(rank->program);
    free(rank->record_path);
}

const struct metric *rank_metric(const struct rank *rank, const char *name)
{
    for (size_t i = 0; i < rank->metric_count; i++)
        if (strcmp(rank->metrics[i].name, name) == 0)
            return &rank->metrics[i];
    return NULL;
}

enum verdict rank_verdict(const struct rank *rank)
{
    enum verdict worst = VERDICT_FLAT;

    for (size_t i = 0; i < rank->metric_count; i++)
        if (rank->metrics[i].gated && rank->metrics[i].judgement.verdict > worst)
            worst = rank->metrics[i].judgement.verdict;
    return worst;
}

bool metric_is_worse(const struct metric *metric, const struct metric *than)
{
    const struct judgement *a = &metric->judgement, *b = &than->judgement;

    if (metric->gated != than->gated)
        return metric->gated;
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    return a->slope != b->slope ? a->slope > b->slope : a->retained > b->retained;
}
