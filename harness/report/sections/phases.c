/*
 * A row for each phase and rank, and a column for each metric that changed. It has all ranks if
 * they are few, else the worst in the deciding metric.
 */
#include "report/lookup.h"
#include "report/sections/sections.h"
#include "report/words/verdict.h"

enum { FEW_RANKS = 2 };

/* The first change of one phase on each rank. */
struct phase_rows {
    LIST_OF(struct result_phase);
};

struct phase_grid {
    struct texts names;
    struct map *rows;    /* by those */
    struct map *changes; /* by cell_of() */
    struct result_metrics columns;
};

/* No text of a result has a line break. */
static const char *cell_of(const struct result_phase *row, const char *metric)
{
    return pool_printf("%s\n%d\n%s", row->name, row->rank, metric);
}

static struct phase_grid grid_of(const struct result *result)
{
    const double worst = result_deciding_metric(result)->rank.value;
    struct phase_grid grid = {.rows = lookup_new(), .changes = lookup_new()};
    struct map *started = lookup_new(), *changed = lookup_new();

    FOR_EACH (change, result->phases) {
        if (result_rank_count(result) > FEW_RANKS && change->rank != worst)
            continue;

        struct phase_rows *rows = lookup_get(grid.rows, change->name);
        if (!rows) {
            rows = pool_alloc(sizeof *rows);
            lookup_add(grid.rows, change->name, rows);
            *LIST_PUSH(grid.names) = change->name;
        }
        if (lookup_add(started, cell_of(change, ""), change))
            *LIST_PUSH(*rows) = *change;
        lookup_replace(grid.changes, cell_of(change, change->metric), change);
        lookup_add(changed, change->metric, change);
    }
    FOR_EACH (metric, result->metrics)
        if (lookup_get(changed, metric->name))
            *LIST_PUSH(grid.columns) = *metric;
    return grid;
}

static void add_changes(struct table *table, const struct phase_grid *grid,
                        const struct result_phase *row)
{
    FOR_EACH (metric, grid->columns) {
        const struct result_phase *cell = lookup_get(grid->changes, cell_of(row, metric->name));

        if (!cell || cell->change == 0)
            table_add(table, ALIGN_RIGHT, TONE_FAINT, "0");
        else
            TABLE_NUMBERS(table, pool_printf("%s%s%s", cell->estimated ? "~" : "",
                                             cell->change > 0 ? "+" : "",
                                             sentence_amount(metric->unit, cell->change)));
    }
}

void section_phases(struct document *document, const struct result *result)
{
    const struct phase_grid grid = grid_of(result);
    const bool has_ranks = result_rank_count(result) > 1;

    if (grid.names.count == 0)
        return;

    struct table *table = document_table(document);
    TABLE_ROW(table, "phase");
    TABLE_NUMBERS(table, "times");
    if (has_ranks)
        TABLE_NUMBERS(table, "rank");
    FOR_EACH (metric, grid.columns)
        TABLE_NUMBERS(table, metric->name);
    FOR_EACH (name, grid.names) {
        const struct phase_rows *rows = lookup_get(grid.rows, *name);
        FOR_EACH (row, *rows) {
            const struct result_phase *heap = lookup_get(grid.changes, cell_of(row, "heap"));
            TABLE_ROW(table, row == rows->items ? *name : "");
            TABLE_NUMBERS(table,
                          heap && heap->visits.known ? sentence_number(heap->visits.value) : "");
            if (has_ranks)
                TABLE_NUMBERS(table, sentence_number(row->rank));
            add_changes(table, &grid, row);
        }
    }
}
