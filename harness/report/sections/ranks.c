/* With several ranks: each of a few, the groups that are alike, and the nodes that grow fastest. */
#include "report/chart/charts.h"
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/verdict.h"

enum { MOST_RANK_ROWS = 8, MOST_GROUPS = 8, MOST_NODES = 4, LONGEST_LIST = 32 };

static void add_each_rank(struct document *document, const struct result *result,
                          const struct result_metric *metric)
{
    static const struct result_metric absent;
    struct table *table = document_table(document);
    const char *unit = metric->unit;

    TABLE_ROW(table, "rank", "host", metric->name);
    TABLE_NUMBERS(table, pool_printf("per %s", result_step(result)), "retained", "peak");
    FOR_EACH (rank, result->ranks) {
        const struct result_metric *own = LIST_FIND(rank->metrics, metric->name);

        TABLE_ROW(table, pool_printf("%d", rank->rank), rank->host);
        if (own)
            table_add_verdict(table, own->verdict);
        else
            table_add(table, ALIGN_LEFT, TONE_UNSURE, "");
        own = own ? own : &absent;
        TABLE_NUMBERS(table, sentence_amount(unit, own->slope),
                      sentence_amount(unit, own->retained), sentence_amount(unit, own->peak));
    }
}

/* "rank 0", "ranks 1-511", or for a long list "256 ranks (0,2,4,...)". */
static const char *members_text(const char *list, int count)
{
    int length = LONGEST_LIST / 2;

    if (strlen(list) <= LONGEST_LIST)
        return pool_printf("rank%s %s", count == 1 ? "" : "s", list);
    while (length > 0 && list[length - 1] != ',')
        length--;
    return pool_printf("%s ranks (%.*s...)", sentence_number(count), length, list);
}

static const char *group_text(const struct map *metrics, const struct result_rank_group *group)
{
    struct texts parts = {0};

    FOR_EACH (own, group->metrics) {
        const struct result_metric *metric = lookup_get(metrics, own->name);
        const char *low = sentence_amount(metric ? metric->unit : "", numbers_at(own->slopes, 0));
        const char *high = sentence_amount(metric ? metric->unit : "", numbers_at(own->slopes, 1));

        if (own->verdict != VERDICT_GROWING)
            texts_add(&parts, "%s in doubt", own->name);
        else if (strcmp(low, high) == 0)
            texts_add(&parts, "%s %s", own->name, low);
        else
            texts_add(&parts, "%s %s to %s", own->name, low, high);
    }
    return texts_join(parts, ", ");
}

static void add_rest(struct document *document, size_t total, size_t shown, const char *what)
{
    if (total > shown)
        document_aside(document, "and %zu more of %zu %s, which --json lists", total - shown, total,
                       what);
}

static void add_groups(struct document *document, const struct result *result)
{
    const struct map *metrics = LOOKUP_OF(result->metrics);
    struct table *table = document_table(document);

    TABLE_ROW(table, "ranks alike", "verdict", pool_printf("per %s, on each", result_step(result)));
    for (size_t i = 0; i < result->rank_groups.count && i < MOST_GROUPS; i++) {
        const struct result_rank_group *group = &result->rank_groups.items[i];

        TABLE_ROW(table, members_text(group->ranks, group->count));
        table_add_verdict(table, group->verdict);
        if (group->metrics.count > 0)
            table_add(table, ALIGN_LEFT, TONE_PLAIN, group_text(metrics, group));
    }
    add_rest(document, result->rank_groups.count, MOST_GROUPS, "groups");
}

/* Bytes are what a node runs out of. */
static bool is_totalled(const struct result_metric *metric)
{
    return metric && metric->gated == ANSWER_YES && metric->verdict == VERDICT_GROWING &&
           metric_has_unit(metric, "bytes");
}

/* Of each node, in order. */
static double *node_growths(const struct result *result)
{
    const struct map *metrics = LOOKUP_OF(result->metrics);
    double *growths = pool_alloc(result->nodes.count * sizeof *growths);

    FOR_EACH (node, result->nodes)
        FOR_EACH (own, node->metrics)
            if (is_totalled(lookup_get(metrics, own->name)))
                growths[node - result->nodes.items] += own->slope;
    return growths;
}

static void add_node(struct table *table, const struct result *result,
                     const struct result_node *node)
{
    const struct map *totals = LOOKUP_OF(node->metrics);

    if (table->count == 0) {
        TABLE_ROW(table, "node", "total of");
        FOR_EACH (metric, result->metrics)
            if (is_totalled(metric))
                TABLE_NUMBERS(table, pool_printf("%s per %s", metric->name, result_step(result)));
    }
    TABLE_ROW(table, node->host, members_text(node->ranks, node->count));
    FOR_EACH (metric, result->metrics) {
        const struct result_node_metric *total = lookup_get(totals, metric->name);
        if (is_totalled(metric))
            TABLE_NUMBERS(table, sentence_amount("bytes", total ? total->slope : 0));
    }
}

static void add_fastest_nodes(struct document *document, const struct result *result)
{
    double *growths = node_growths(result);
    struct table *table = NULL;
    size_t shown = 0;

    for (; shown < MOST_NODES && shown < result->nodes.count; shown++) {
        size_t fastest = 0;
        for (size_t i = 1; i < result->nodes.count; i++)
            fastest = growths[i] > growths[fastest] ? i : fastest;
        if (growths[fastest] <= 0)
            break;
        table = table ? table : document_table(document);
        add_node(table, result, &result->nodes.items[fastest]);
        growths[fastest] = 0;
    }
    if (table)
        add_rest(document, result->nodes.count, shown, "nodes");
}

void section_ranks(struct document *document, const struct result *result)
{
    const struct result_metric *metric = result_deciding_metric(result);
    const bool is_page = document->medium != MEDIUM_TERMINAL;
    const size_t count = result->ranks.count;

    if (is_page && count > 1 && count <= MOST_RANK_ROWS)
        add_each_rank(document, result, metric);
    if (is_page && count <= 2) /* their own rows say it all */
        return;
    if (result_rank_count(result) > 1 && result->rank_groups.count > 0 &&
        result->rank_groups.items[0].metrics.count > 0) {
        add_groups(document, result);
        add_fastest_nodes(document, result);
    }
    document_figure(document,
                    metric_grows(metric)
                        ? pool_printf("%s per %s, by rank", metric->name, result_step(result))
                        : pool_printf("%s retained, by rank", metric->name),
                    POOL_NEW(struct chart, chart_ranks, "bars", result, .metric = metric));
}
