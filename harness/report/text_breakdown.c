#include "report/text_breakdown.h"

#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

enum { MOST_ROWS = 6 };

static void add_heading(struct table *table, const char *name, const char *step, bool in_bytes)
{
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s, by name", name);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "verdict");
    table_add(table, ALIGN_RIGHT, TONE_PLAIN, "per %s", step);
    table_add(table, ALIGN_RIGHT, TONE_PLAIN, "retained");
    table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s", in_bytes ? "size" : "open");
    table_end_row(table);
}

static void add_group(struct table *table, const json_t *metric, const json_t *group)
{
    static const char *const amounts[] = {"slope", "retained", "size"};
    const char *verdict = json_text_at(group, "verdict");

    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", json_text_at(group, "name"));
    table_add(table, ALIGN_LEFT, tone_of(verdict), "%s", verdict);
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        table_add(table, ALIGN_RIGHT, TONE_PLAIN, "%s",
                  sentence_amount(metric, json_number_at(group, amounts[i])).text);
    table_end_row(table);
}

static void print_groups(const struct terminal *terminal, const char *name, const char *step,
                         const json_t *metric)
{
    struct table table = {0};
    size_t index, risen = 0;
    json_t *group;

    json_array_foreach (json_object_get(metric, "by_name"), index, group) {
        if (json_number_at(group, "retained") <= 0 || risen++ >= MOST_ROWS)
            continue;
        if (risen == 1)
            add_heading(&table, name, step, json_text_is(metric, "unit", "bytes"));
        add_group(&table, metric, group);
    }
    if (risen == 0)
        return;
    fputc('\n', terminal->stream);
    table_flush(&table, terminal);
    if (risen > MOST_ROWS)
        terminal_print(terminal, TONE_FAINT, "  and %zu more, which --json lists\n",
                       risen - MOST_ROWS);
}

void text_breakdown(const struct terminal *terminal, const json_t *result)
{
    const char *name;
    json_t *metric;

    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (query_metric_fails(metric))
            print_groups(terminal, name, sentence_step(result), metric);
}
