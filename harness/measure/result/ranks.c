#include "measure/result/ranks.h"

#include "support/json.h"
#include "support/map.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With more groups than this, slopes no longer keep ranks apart. */
enum { MOST_GROUPS_BY_SLOPE = 32 };

static const double ALIKE_SLOPES = 1.5; /* as a ratio to the group's worst rank */

struct rank_set {
    const struct rank **ranks;
    size_t count;
};

struct rank_sets {
    struct rank_set *sets;
    size_t count;
};

static int by_number(const void *left, const void *right)
{
    const struct rank *a = *(const struct rank *const *)left,
                      *b = *(const struct rank *const *)right;
    return (a->number > b->number) - (a->number < b->number);
}

/* {"ranks": "0,4-7", "count": 5}. A rank that has several processes counts once. */
static json_t *members_json(const struct rank_set *set)
{
    struct string_list spans = {0};
    int count = 0;

    qsort(set->ranks, set->count, sizeof(struct rank *), by_number);
    for (size_t i = 0; i < set->count;) {
        const int first = set->ranks[i]->number;
        int last = first;
        for (; i < set->count && set->ranks[i]->number - last <= 1; i++)
            last = set->ranks[i]->number;
        string_list_take(&spans,
                         first == last ? xasprintf("%d", first) : xasprintf("%d-%d", first, last));
        count += last - first + 1;
    }

    char *text = string_list_join(&spans, ",");
    json_t *json = json_pack("{s:s, s:i}", "ranks", text, "count", count);
    free(text);
    string_list_free(&spans);
    return json;
}

static double growth_of(const struct metric *metric)
{
    return metric->judgement.verdict == VERDICT_GROWING ? metric->judgement.slope : 0;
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
        if (shares_troubles(groups->sets[i].ranks[0], rank, ratio) &&
            shares_troubles(rank, groups->sets[i].ranks[0], ratio))
            group = &groups->sets[i];
    if (!group)
        group = ARRAY_PUSH(groups->sets, groups->count);
    *ARRAY_PUSH(group->ranks, group->count) = rank;
}

static json_t *group_metric_json(const struct rank_set *group, const struct metric *metric)
{
    double lowest = INFINITY, highest = 0;

    for (size_t i = 0; i < group->count; i++) {
        const double slope = growth_of(rank_metric(group->ranks[i], metric->name));
        lowest = fmin(lowest, slope);
        highest = fmax(highest, slope);
    }
    return json_pack("{s:s, s:[oo]}", "verdict", verdict_name(metric->judgement.verdict), "slopes",
                     json_measured(lowest), json_measured(highest));
}

static json_t *group_json(const struct rank_set *group)
{
    const struct rank *worst = group->ranks[0];
    json_t *json = members_json(group), *metrics = json_object();

    for (size_t i = 0; i < worst->metric_count; i++)
        if (stands_out(&worst->metrics[i]))
            json_object_set_new(metrics, worst->metrics[i].name,
                                group_metric_json(group, &worst->metrics[i]));
    json_object_set_new(json, "verdict", json_string(verdict_name(rank_verdict(worst))));
    json_object_set_new(json, "metrics", metrics);
    return json;
}

static json_t *node_json(const struct rank_set *node, const struct launch *launch)
{
    json_t *json = members_json(node), *metrics = json_object();

    for (size_t i = 0; i < launch->metric_count; i++) {
        const char *name = launch->metrics[i].metric->name;
        double slope = 0, retained = 0;
        for (size_t j = 0; j < node->count; j++) {
            const struct metric *metric = rank_metric(node->ranks[j], name);
            slope += metric ? growth_of(metric) : 0;
            retained += metric ? (double)metric->judgement.retained : 0;
        }
        retained = fmax(-0x1p62, fmin(retained, 0x1p62)); /* gauges may hold anything */
        json_object_set_new(metrics, name,
                            json_pack("{s:o, s:I}", "slope", json_measured(slope), "retained",
                                      (json_int_t)retained));
    }
    json_object_set_new(json, "host", json_string(node->ranks[0]->host));
    json_object_set_new(json, "metrics", metrics);
    return json;
}

static json_t *groups_json(const struct rank_set *all)
{
    struct rank_sets groups = {0};
    json_t *json = json_array();

    qsort(all->ranks, all->count, sizeof(struct rank *), worst_first);
    for (size_t i = 0; i < all->count; i++)
        add_to_group(&groups, all->ranks[i]);
    for (size_t i = 0; i < groups.count; i++) {
        json_array_append_new(json, group_json(&groups.sets[i]));
        free(groups.sets[i].ranks);
    }
    free(groups.sets);
    return json;
}

static json_t *nodes_json(const struct rank_set *all, const struct launch *launch)
{
    struct rank_set *nodes = xcalloc(all->count, sizeof *nodes), *end = nodes;
    struct map by_host = {0};
    json_t *json = json_array();

    qsort(all->ranks, all->count, sizeof(struct rank *), by_number);
    for (size_t i = 0; i < all->count; i++) {
        const uint64_t key = map_mix_text(0, all->ranks[i]->host);
        struct rank_set *node = map_get(&by_host, key);
        if (!node)
            map_put(&by_host, key, node = end++);
        *ARRAY_PUSH(node->ranks, node->count) = all->ranks[i];
    }
    for (struct rank_set *node = nodes; node < end; node++) {
        json_array_append_new(json, node_json(node, launch));
        free(node->ranks);
    }
    map_free(&by_host, NULL);
    free(nodes);
    return json;
}

void result_add_rank_summaries(json_t *result, const struct launch *launch)
{
    struct rank_set all = {xcalloc(launch->rank_count, sizeof(struct rank *)), launch->rank_count};

    for (size_t i = 0; i < all.count; i++)
        all.ranks[i] = &launch->ranks[i];
    json_object_set_new(result, "rank_groups", groups_json(&all));
    json_object_set_new(result, "nodes", nodes_json(&all, launch));
    free(all.ranks);
}
