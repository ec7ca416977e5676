#include "report/text_ranks.h"

#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <string.h>

enum { MOST_GROUPS = 8, MOST_NODES = 4, LONGEST_LIST = 32 };

/* "rank 0", "ranks 1-511", or for a long list "256 ranks (0,2,4,...)". */
static void add_members(struct table *table, const json_t *set)
{
    const char *list = json_text_at(set, "ranks");
    const double count = json_number_at(set, "count");
    int length = LONGEST_LIST / 2;

    if (strlen(list) <= LONGEST_LIST) {
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "rank%s %s", count == 1 ? "" : "s", list);
        return;
    }
    while (length > 0 && list[length - 1] != ',')
        length--;
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s ranks (%.*s...)", format_number(count).text,
              length, list);
}

static char *describe_metric(const json_t *result, const char *name, const json_t *in_group)
{
    const json_t *metric = query_metric(result, name), *ends = json_object_get(in_group, "slopes");
    const struct formatted low =
        sentence_amount(metric, json_number_value(json_array_get(ends, 0)));
    const struct formatted high =
        sentence_amount(metric, json_number_value(json_array_get(ends, 1)));

    if (!json_text_is(in_group, "verdict", "growing"))
        return xasprintf("%s in doubt", name);
    if (strcmp(low.text, high.text) == 0)
        return xasprintf("%s %s", name, low.text);
    return xasprintf("%s %s to %s", name, low.text, high.text);
}

static void add_group(struct table *table, const json_t *result, const json_t *group)
{
    const char *verdict = json_text_at(group, "verdict"), *name;
    struct string_list parts = {0};
    json_t *metric;

    json_object_foreach (json_object_get(group, "metrics"), name, metric)
        string_list_take(&parts, describe_metric(result, name, metric));

    char *text = string_list_join(&parts, ", ");
    add_members(table, group);
    table_add(table, ALIGN_LEFT, tone_of(verdict), "%s", verdict);
    if (*text)
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", text);
    table_end_row(table);
    free(text);
    string_list_free(&parts);
}

static void flush(struct table *table, const struct terminal *terminal, size_t total, size_t shown,
                  const char *what)
{
    fputc('\n', terminal->stream);
    table_flush(table, terminal);
    if (total > shown)
        terminal_print(terminal, TONE_FAINT, "  and %zu more of %zu %s, which --json lists\n",
                       total - shown, total, what);
}

static void print_groups(const struct terminal *terminal, const json_t *result)
{
    const json_t *groups = json_object_get(result, "rank_groups");
    struct table table = {0};

    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "ranks alike");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "verdict");
    table_add(&table, ALIGN_LEFT, TONE_PLAIN, "per %s, on each", sentence_step(result));
    table_end_row(&table);
    for (size_t i = 0; i < json_array_size(groups) && i < MOST_GROUPS; i++)
        add_group(&table, result, json_array_get(groups, i));
    flush(&table, terminal, json_array_size(groups), MOST_GROUPS, "groups");
}

/* Bytes are what a node runs out of. */
static bool is_totalled(const json_t *metric)
{
    return json_true_at(metric, "gated") && json_text_is(metric, "verdict", "growing") &&
           json_text_is(metric, "unit", "bytes");
}

static double node_growth(const json_t *result, const json_t *node)
{
    double growth = 0;
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (is_totalled(metric))
            growth += json_number_at(query_metric(node, name), "slope");
    return growth;
}

/* With no node, the heading. */
static void add_node(struct table *table, const json_t *result, const json_t *node)
{
    const char *name;
    json_t *metric;

    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", node ? json_text_at(node, "host") : "node");
    if (node)
        add_members(table, node);
    else
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "total of");
    json_object_foreach (json_object_get(result, "metrics"), name, metric) {
        if (is_totalled(metric) && node)
            table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s",
                      format_bytes(json_number_at(query_metric(node, name), "slope")).text);
        else if (is_totalled(metric))
            table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s per %s", name, sentence_step(result));
    }
    table_end_row(table);
}

static size_t fastest_of(const json_t *result, const json_t *nodes)
{
    size_t fastest = 0;

    for (size_t i = 1; i < json_array_size(nodes); i++)
        if (node_growth(result, json_array_get(nodes, i)) >
            node_growth(result, json_array_get(nodes, fastest)))
            fastest = i;
    return fastest;
}

static void print_nodes(const struct terminal *terminal, const json_t *result)
{
    json_t *left = json_copy(json_object_get(result, "nodes"));
    const size_t total = json_array_size(left);
    struct table table = {0};
    size_t shown = 0;

    for (; shown < MOST_NODES && shown < total; shown++) {
        const size_t fastest = fastest_of(result, left);
        if (node_growth(result, json_array_get(left, fastest)) <= 0)
            break;
        if (shown == 0)
            add_node(&table, result, NULL);
        add_node(&table, result, json_array_get(left, fastest));
        json_array_remove(left, fastest);
    }
    if (shown > 0)
        flush(&table, terminal, total, shown, "nodes");
    json_decref(left);
}

void text_ranks(const struct terminal *terminal, const json_t *result)
{
    const json_t *worst = json_array_get(json_object_get(result, "rank_groups"), 0);

    if (query_rank_count(result) <= 1 || json_object_size(json_object_get(worst, "metrics")) == 0)
        return;
    print_groups(terminal, result);
    print_nodes(terminal, result);
}
