#include "report/text_phases.h"

#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"

enum { FEW_RANKS = 2 };

static json_t *member_object(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* Groups the changes as rows[phase][rank][metric], and notes in `columns` which metrics have any.
 */
static void group(const json_t *phases, double only_rank, json_t *rows, json_t *columns)
{
    size_t index;
    json_t *change;

    json_array_foreach (phases, index, change) {
        double rank = json_number_at(change, "rank");
        if (only_rank >= 0 && rank != only_rank)
            continue;
        json_t *by_rank = member_object(rows, json_text_at(change, "name"));
        json_object_set(member_object(by_rank, format_number(rank).text),
                        json_text_at(change, "metric"), change);
        member_object(columns, json_text_at(change, "metric"));
    }
}

static void add_change(struct table *table, const json_t *metric, const json_t *change)
{
    double amount = json_number_at(change, "change");

    if (amount == 0)
        table_add(table, ALIGN_RIGHT, TONE_FAINT, "0");
    else
        table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s%s%s",
                  json_true_at(change, "estimated") ? "~" : "", amount > 0 ? "+" : "",
                  sentence_amount(metric, amount).text);
}

/* With no changes, the heading. */
static void add_changes(struct table *table, json_t *metrics, const json_t *columns,
                        const json_t *changes)
{
    const char *name;
    json_t *metric;

    json_object_foreach (metrics, name, metric) {
        if (!json_object_get(columns, name))
            continue;
        if (changes)
            add_change(table, metric, json_object_get(changes, name));
        else
            table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s", name);
    }
    table_end_row(table);
}

static void add_phase(struct table *table, json_t *metrics, const json_t *columns, const char *name,
                      json_t *by_rank, bool show_rank)
{
    const char *rank;
    json_t *changes;

    json_object_foreach (by_rank, rank, changes) {
        const json_t *visits = json_object_get(json_object_get(changes, "heap"), "visits");
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", name);
        table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s",
                  visits ? format_number(json_number_value(visits)).text : "");
        if (show_rank)
            table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s", rank);
        add_changes(table, metrics, columns, changes);
        name = "";
    }
}

struct table text_phase_table(const json_t *result, const char *deciding)
{
    json_t *metrics = json_object_get(result, "metrics"), *by_rank;
    json_t *rows = json_object(), *columns = json_object();
    double ranks = query_rank_count(result);
    double worst_rank = json_number_at(json_object_get(metrics, deciding), "rank");
    struct table table = {0};
    const char *name;

    group(json_object_get(result, "phases"), ranks > FEW_RANKS ? worst_rank : -1, rows, columns);
    if (json_object_size(rows) > 0) {
        table_add(&table, ALIGN_LEFT, TONE_PLAIN, "phase");
        table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "times");
        if (ranks > 1)
            table_add(&table, ALIGN_RIGHT, TONE_PLAIN, "rank");
        add_changes(&table, metrics, columns, NULL);
        json_object_foreach (rows, name, by_rank)
            add_phase(&table, metrics, columns, name, by_rank, ranks > 1);
    }
    json_decref(rows);
    json_decref(columns);
    return table;
}

void text_phases(const struct terminal *terminal, const json_t *result, const char *deciding)
{
    struct table table = text_phase_table(result, deciding);

    if (table.cell_count > 0) {
        fputc('\n', terminal->stream);
        table_flush(&table, terminal);
    }
}
