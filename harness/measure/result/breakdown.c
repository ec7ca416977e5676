#include "measure/result/breakdown.h"

#include "analysis/series/teardown.h"
#include "record/reader.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>

struct group {
    const struct group_entry *latest; /* NULL for an index that is not in use */
    struct sketch series;
    struct judgement judgement;
};

/* One metric's groups, as its entries are played back. */
struct playback {
    struct group_entry *next, *end;
    size_t metric;
    int64_t sum;
    struct group *groups; /* only as many as the entries name, since each is large */
    size_t group_count;
};

static int64_t level_of(const struct group *group)
{
    return group->latest ? group->latest->level : 0;
}

static void play_until(struct playback *playback, int64_t iteration)
{
    for (; playback->next < playback->end && playback->next->iteration <= iteration;
         playback->next++) {
        struct group_entry *entry = playback->next;
        if (entry->metric != playback->metric)
            continue;
        playback->sum += entry->level - level_of(&playback->groups[entry->group]);
        playback->groups[entry->group].latest = entry;
    }
}

/* Where the groups do not add up to the total, the tracker has not looked, so there is no sample.
 */
static void sample_groups(struct playback *playback, struct sample total)
{
    play_until(playback, total.iteration);
    for (size_t i = 0; playback->sum == total.value && i < playback->group_count; i++) {
        struct group *group = &playback->groups[i];
        if (total.iteration > group->series.last.iteration)
            sketch_add(&group->series, total.iteration, level_of(group));
    }
}

static void play(struct playback *playback, const struct sketch *total, bool began)
{
    for (const struct group_entry *entry = playback->next; entry < playback->end; entry++)
        if (entry->metric == playback->metric && entry->group >= playback->group_count)
            playback->group_count = entry->group + 1U;
    playback->groups = xcalloc(playback->group_count + 1, sizeof *playback->groups);
    play_until(playback, began ? 0 : 1);
    for (size_t i = 0; i < playback->group_count; i++)
        sketch_start(&playback->groups[i].series, level_of(&playback->groups[i]));
    sample_groups(playback, total->first);
    for (size_t i = 0; i < total->count; i++)
        sample_groups(playback, total->points[i]);
    sample_groups(playback, total->last);
}

static double slope_of(const struct group *group)
{
    return group->judgement.verdict == VERDICT_GROWING ? group->judgement.slope : 0;
}

static int steepest_then_largest(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;

    if (slope_of(a) != slope_of(b))
        return slope_of(a) > slope_of(b) ? -1 : 1;
    if (level_of(a) != level_of(b))
        return level_of(a) > level_of(b) ? -1 : 1;
    return a < b ? -1 : 1;
}

static json_t *group_json(const struct group *group)
{
    return json_pack("{s:o, s:s, s:o, s:I, s:I, s:I}", "name", json_text(group->latest->name),
                     "verdict", verdict_name(group->judgement.verdict), "slope",
                     json_measured(slope_of(group)), "size", (json_int_t)level_of(group),
                     "retained", (json_int_t)(level_of(group) - group->series.before), "count",
                     (json_int_t)group->latest->members);
}

static json_t *groups_json(struct playback *playback, const struct metric *metric)
{
    const struct verdict_options how = metric_verdict_options(metric->series, metric->unit, 0);
    struct group *listed[BREAKDOWN_MAX_GROUPS];
    size_t count = 0;
    json_t *json = json_array();

    for (size_t i = 0; i < playback->group_count; i++) {
        struct group *group = &playback->groups[i];
        if (group->latest && (level_of(group) != 0 || group->series.before != 0)) {
            group->judgement = verdict_judge(&group->series, &how);
            listed[count++] = group;
        }
    }
    qsort(listed, count, sizeof(struct group *), steepest_then_largest);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(json, group_json(listed[i]));
    return json;
}

/* The launch's own copy of the series may leave out suppressed stacks, so the record is read. */
static json_t *breakdown_json(const struct rank *rank, const struct worst_metric *worst)
{
    const struct metric *metric = worst->metric;
    size_t count;
    struct group_entry *entries = breakdown_read(rank->record_path, &count);
    struct record *record = entries ? record_read(rank->record_path) : NULL;
    json_t *json = NULL;

    if (record) {
        struct playback *playback = xcalloc(1, sizeof *playback);
        playback->next = entries;
        playback->end = entries + count;
        playback->metric = metric->series;
        teardown_cut(&record->series[metric->series].sketch, worst->series.last.iteration);
        play(playback, &record->series[metric->series].sketch, record->began);
        json = groups_json(playback, metric);
        free(playback->groups);
        free(playback);
    }
    free(record);
    free(entries);
    return json;
}

void result_add_breakdown(json_t *result, const struct measurement *measurement)
{
    for (enum builtin_metric index = 0; index < BUILTIN_METRICS; index++) {
        if (!metric_has_breakdown(index))
            continue;
        const char *name = builtin_metric_name(index);
        const struct metric_tally tally = measurement_tally(measurement, name);
        json_t *groups =
            tally.worst ? breakdown_json(&tally.launch->ranks[tally.worst->rank_index], tally.worst)
                        : NULL;
        if (groups)
            json_object_set_new(json_object_get(json_object_get(result, "metrics"), name),
                                "by_name", groups);
    }
}
