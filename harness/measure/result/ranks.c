#include "measure/result/ranks.h"

#include "support/map.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With more groups than this, slopes no longer keep ranks apart. */
enum { MOST_GROUPS_BY_SLOPE = 32 };

static const double ALIKE_SLOPES = 1.5; /* as a ratio to the group's worst rank */

struct rank_set {
    LIST_OF(const struct rank *);
};

struct rank_sets {
    LIST_OF(struct rank_set);
};

static int by_number(const void *left, const void *right)
{
    const struct rank *a = *(const struct rank *const *)left,
                      *b = *(const struct rank *const *)right;
    return (a->number > b->number) - (a->number < b->number);
}

/* "0,4-7". A rank that has several processes counts once. */
static const char *list_members(const struct rank_set *set, int *count)
{
    struct texts spans = {0};

    qsort(set->items, set->count, sizeof(struct rank *), by_number);
    for (size_t i = 0; i < set->count;) {
        const int first = set->items[i]->number;
        int last = first;
        for (; i < set->count && set->items[i]->number - last <= 1; i++)
            last = set->items[i]->number;
        texts_add(&spans, first == last ? "%d" : "%d-%d", first, last);
        *count += last - first + 1;
    }
    return texts_join(spans, ",");
}

static double growth_of(const struct metric *metric)
{
    return judgement_growth(&metric->judgement);
}

static bool stands_out(const struct metric *metric)
{
    return metric->gated && !verdict_passes(metric->judgement.verdict);
}

/* Whether the other rank has the same trouble in each metric in which this one has any. */
static bool shares_troubles(const struct rank *rank, const struct rank *other, double ratio)
{
    for (const struct metric *a = rank->metrics; a < rank->metrics + rank->metric_count; a++) {
        if (!stands_out(a))
            continue;
        const struct metric *b = rank_metric(other, a->name);
        if (!b || b->judgement.verdict != a->judgement.verdict ||
            growth_of(a) / ratio > growth_of(b))
            return false;
    }
    return true;
}

static const struct metric *worst_metric_of(const struct rank *rank)
{
    const struct metric *worst = rank->metrics;

    for (size_t i = 1; i < rank->metric_count; i++)
        if (metric_is_worse(&rank->metrics[i], worst))
            worst = &rank->metrics[i];
    return worst;
}

static int worst_first(const void *left, const void *right)
{
    const struct metric *a = worst_metric_of(*(const struct rank *const *)left),
                        *b = worst_metric_of(*(const struct rank *const *)right);
    const int order = metric_is_worse(b, a) - metric_is_worse(a, b);

    return order ? order : by_number(left, right);
}

static void add_to_group(struct rank_sets *groups, const struct rank *rank)
{
    const double ratio = groups->count < MOST_GROUPS_BY_SLOPE ? ALIKE_SLOPES : INFINITY;
    struct rank_set *group = NULL;

    for (size_t i = groups->count; !group && i-- > 0;)
        if (shares_troubles(groups->items[i].items[0], rank, ratio) &&
            shares_troubles(rank, groups->items[i].items[0], ratio))
            group = &groups->items[i];
    if (!group)
        group = LIST_PUSH(*groups);
    *LIST_PUSH(*group) = rank;
}

static struct result_group_metric group_metric(const struct rank_set *group,
                                               const struct metric *metric,
                                               const struct result_axis *axis)
{
    double lowest = INFINITY, highest = 0;

    FOR_EACH (rank, *group) {
        const double slope = axis_rate(axis, growth_of(rank_metric(*rank, metric->name)));
        lowest = fmin(lowest, slope);
        highest = fmax(highest, slope);
    }
    return (struct result_group_metric){metric->name, metric->judgement.verdict,
                                        numbers_pair(lowest, highest)};
}

static void add_groups(struct result *result, const struct rank_set *all)
{
    struct rank_sets groups = {0};

    qsort(all->items, all->count, sizeof(struct rank *), worst_first);
    FOR_EACH (rank, *all)
        add_to_group(&groups, *rank);
    FOR_EACH (set, groups) {
        const struct rank *worst = set->items[0];
        struct result_rank_group *group = LIST_PUSH(result->rank_groups);

        group->ranks = list_members(set, &group->count);
        group->verdict = rank_verdict(worst);
        for (size_t i = 0; i < worst->metric_count; i++)
            if (stands_out(&worst->metrics[i]))
                *LIST_PUSH(group->metrics) = group_metric(set, &worst->metrics[i], &result->x);
    }
}

static struct result_node_metric node_metric(const struct rank_set *node, const char *name,
                                             const struct result_axis *axis)
{
    double slope = 0, retained = 0;

    FOR_EACH (rank, *node) {
        const struct metric *metric = rank_metric(*rank, name);
        slope += metric ? growth_of(metric) : 0;
        retained += metric ? (double)metric->judgement.retained : 0;
    }
    retained = fmax(-0x1p62, fmin(retained, 0x1p62)); /* gauges may hold anything */
    return (struct result_node_metric){name, axis_rate(axis, slope), retained};
}

static void add_nodes(struct result *result, const struct rank_set *all,
                      const struct launch *launch)
{
    struct rank_set *sets = pool_alloc(all->count * sizeof *sets), *end = sets;
    struct map by_host = {0};

    qsort(all->items, all->count, sizeof(struct rank *), by_number);
    FOR_EACH (rank, *all) {
        const uint64_t key = map_mix_text(0, (*rank)->host);
        struct rank_set *set = map_get(&by_host, key);
        if (!set)
            map_put(&by_host, key, set = end++);
        *LIST_PUSH(*set) = *rank;
    }
    for (const struct rank_set *set = sets; set < end; set++) {
        struct result_node *node = LIST_PUSH(result->nodes);

        node->ranks = list_members(set, &node->count);
        node->host = set->items[0]->host;
        for (size_t i = 0; i < launch->metric_count; i++)
            *LIST_PUSH(node->metrics) =
                node_metric(set, launch->metrics[i].metric->name, &result->x);
    }
    map_free(&by_host, NULL);
}

void result_add_rank_summaries(struct result *result, const struct launch *launch)
{
    struct rank_set all = {0};

    LIST_BEGIN(all);
    for (size_t i = 0; i < launch->rank_count; i++)
        *LIST_PUSH(all) = &launch->ranks[i];
    add_groups(result, &all);
    add_nodes(result, &all, launch);
}
