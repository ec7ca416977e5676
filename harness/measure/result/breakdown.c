#include "measure/result/breakdown.h"

#include "analysis/series/teardown.h"
#include "record/reader.h"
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
    return judgement_growth(&group->judgement);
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

static void list_groups(struct result_metric *into, struct playback *playback,
                        const struct metric *metric, const struct result_axis *axis)
{
    const struct verdict_options how = metric_options_for_part(metric);
    struct group *listed[BREAKDOWN_MAX_GROUPS];
    size_t count = 0;

    for (size_t i = 0; i < playback->group_count; i++) {
        struct group *group = &playback->groups[i];
        if (group->latest && (level_of(group) != 0 || group->series.before != 0)) {
            group->judgement = verdict_judge(&group->series, &how);
            listed[count++] = group;
        }
    }
    qsort(listed, count, sizeof(struct group *), steepest_then_largest);
    LIST_BEGIN(into->by_name);
    for (size_t i = 0; i < count; i++) {
        const struct group *group = listed[i];
        *LIST_PUSH(into->by_name) = (struct result_name_group){
            .name = pool_printf("%s", group->latest->name),
            .verdict = group->judgement.verdict,
            .slope = axis_rate(axis, slope_of(group)),
            .size = (double)level_of(group),
            .retained = (double)(level_of(group) - group->series.before),
            .count = (double)group->latest->members,
        };
    }
}

/* The launch's own copy of the series may leave out suppressed stacks, so the record is read. */
void result_add_breakdown(struct result_metric *into, const struct metric_tally *tally,
                          const struct result_axis *axis)
{
    const struct worst_metric *worst = tally->worst;
    const struct rank *rank = &tally->launch->ranks[worst->rank_index];
    const struct metric *metric = worst->metric;
    size_t count;
    struct group_entry *entries = breakdown_read(rank->record_path, &count);
    struct record *record = entries ? record_read(rank->record_path) : NULL;

    if (record) {
        struct playback *playback = xcalloc(1, sizeof *playback);
        playback->next = entries;
        playback->end = entries + count;
        playback->metric = metric->series;
        teardown_cut(&record->series[metric->series].sketch, worst->series.last.iteration);
        play(playback, &record->series[metric->series].sketch, record->began);
        list_groups(into, playback, metric, axis);
        free(playback->groups);
        free(playback);
    }
    free(record);
    free(entries);
}
