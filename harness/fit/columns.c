#include "fit/columns.h"

#include "fit/column_stats.h"
#include "fit/time_value.h"
#include "support/map.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct choice {
    struct column *columns;
    struct column_stats *stats;
    size_t count;
};

/* A Unix time that lost its last digits would make its column look like no time at all. */
static bool may_be_cut(const struct line *line, const char *last_field,
                       const struct column_stats *stats)
{
    return line->unfinished && could_be_unix_time(stats_likely_way(stats)->last) &&
           !could_be_unix_time(strtod(last_field, NULL));
}

static void gather_stats(const struct preview *preview, const struct layout *layout,
                         struct column_stats *stats)
{
    struct fields fields = {0};

    for (size_t i = layout->first_row; i < preview->count; i++)
        if (layout_split_row(layout, preview->lines[i].text, &fields) &&
            !layout_lacks_fields(layout, &preview->lines[i], &fields))
            for (size_t k = 0; k < layout->columns; k++)
                if (k + 1 < layout->columns ||
                    !may_be_cut(&preview->lines[i], fields_get(&fields, k), &stats[k]))
                    stats_add_cell(&stats[k], fields_get(&fields, k), preview->lines[i].number);
    fields_free(&fields);
}

/* Results are keyed by name, so no two may be the same. */
static void name_columns(const struct layout *layout, struct column *columns)
{
    struct map taken = {0};

    for (size_t k = 0; k < layout->columns; k++) {
        const char *given = layout->names.count ? layout->names.items[k] : "";
        char *name = *given                 ? text_printable(given)
                     : layout->columns == 1 ? xstrdup("value")
                                            : xasprintf("column %zu", k + 1);
        for (const char *other; (other = map_get(&taken, map_mix_text(0, name)));) {
            free(name);
            name = xasprintf("%s (column %zu)", other, k + 1);
        }
        map_put(&taken, map_mix_text(0, name), name);
        columns[k].name = name;
        columns[k].meaning = name_meaning(given);
    }
    map_free(&taken, NULL);
}

static int no_such_column(const struct choice *choice, const char *wanted)
{
    struct string_list names = {0};
    for (size_t k = 0; k < choice->count; k++)
        string_list_add(&names, choice->columns[k].name);

    char *list = string_list_join(&names, ", ");
    error_set("there is no column '%s'; the columns are: %s", wanted, list);
    free(list);
    string_list_free(&names);
    return -1;
}

/* An exact name comes before a loose one, and both before a position. */
static int find_column(const struct choice *choice, const char *wanted, size_t *index)
{
    for (*index = 0; *index < choice->count; ++*index)
        if (strcmp(choice->columns[*index].name, wanted) == 0)
            return 0;
    for (*index = 0; *index < choice->count; ++*index)
        if (names_match(choice->columns[*index].name, wanted))
            return 0;

    char *end;
    *index = strtoul(wanted, &end, 10) - 1;
    return !*end && *index < choice->count ? 0 : no_such_column(choice, wanted);
}

static int assign(struct choice *choice, const char *wanted, enum role role)
{
    size_t k;
    if (find_column(choice, wanted, &k) < 0)
        return -1;

    struct column *column = &choice->columns[k];
    const struct column_stats *stats = &choice->stats[k];
    if (column->role != ROLE_NONE && column->role != role)
        return error_set("%s cannot be both x and a series to judge", column->name);
    if (stats->numbers == 0 && (role == ROLE_SERIES || stats->times == 0))
        return error_set("%s does not hold numbers", column->name);
    column->role = role;
    return 0;
}

/* Allows for a clock that passes midnight, and for a stray row, which gets its own error. */
static bool runs_one_way(const struct cell_stats *way)
{
    int64_t with = way->rises > way->falls ? way->rises : way->falls;
    return with > 0 && (way->rises + way->falls - with) * 5 <= with;
}

static bool names_an_amount(const struct choice *choice)
{
    for (size_t k = 0; k < choice->count; k++)
        if (choice->columns[k].meaning == MEANS_AMOUNT)
            return true;
    return false;
}

static bool is_unnamed(const struct column *column)
{
    return text_starts_with(column->name, "column ");
}

/* Beside keys, as in "7 204800 t=0.5", the bare numbers are read as they would be alone. */
static void recognise_bare_x(struct choice *choice)
{
    size_t first = 0, bare = 0;

    for (size_t k = 0; k < choice->count; k++)
        if (is_unnamed(&choice->columns[k]) && stats_show_values(&choice->stats[k]) && bare++ == 0)
            first = k;

    const struct cell_stats *way = stats_likely_way(&choice->stats[first]);
    if (bare < 2 || choice->stats[first].sizes)
        return;
    if (row_counter_holds(&way->counter))
        choice->columns[first].meaning = MEANS_ITERATION;
    else if (could_be_unix_time(way->first) && way->rises > 0 && way->falls == 0)
        choice->columns[first].meaning = MEANS_TIME;
}

/* How good an x the column would make; 0 for none. */
static double merit_as_x(const struct choice *choice, size_t k)
{
    const struct column *column = &choice->columns[k];
    const struct column_stats *stats = &choice->stats[k];
    const struct cell_stats *way = stats_likely_way(stats);
    bool times = stats->times > stats->numbers;

    if (column->role != ROLE_NONE || !stats_show_values(stats) || way->rises + way->falls == 0)
        return 0;

    /* Of a date and a time of day, the one that changes more often. */
    double changes = (double)(way->rises + way->falls) / (double)way->cells;
    if (column->meaning == MEANS_ITERATION && !times && !stats->sizes)
        return 4 + changes;
    if (stats->dates || ((times || column->meaning == MEANS_TIME) && runs_one_way(way)))
        return 2 + changes;
    if (column->meaning != MEANS_NOTHING || stats->sizes)
        return 0;

    /* With no name to go by, a count or a Unix time that comes first. Bytes have no fractions. */
    bool first = true, unnamed = is_unnamed(column);
    for (size_t other = 0; first && other < k; other++)
        first = !stats_show_values(&choice->stats[other]);
    if (row_counter_holds(&way->counter))
        return first && (unnamed || way->counter.step == 1 || names_an_amount(choice));
    return could_be_unix_time(way->first) && way->falls == 0 &&
           ((first && unnamed) || way->decimals > 0);
}

static void find_x(struct choice *choice)
{
    size_t best = 0, with_values = 0;
    double highest = 0;

    for (size_t k = 0; k < choice->count; k++) {
        with_values += stats_show_values(&choice->stats[k]);
        const double merit = merit_as_x(choice, k);
        if (merit > highest) {
            highest = merit;
            best = k;
        }
    }
    if (with_values < 2 || highest == 0)
        return;

    struct column *x = &choice->columns[best];
    const struct column_stats *stats = &choice->stats[best];
    x->role = ROLE_X;
    if (x->meaning == MEANS_NOTHING && stats->numbers > stats->times)
        x->meaning =
            row_counter_holds(&stats_likely_way(stats)->counter) ? MEANS_ITERATION : MEANS_TIME;
}

static bool has_column(const struct choice *choice, bool (*is_wanted)(const char *name))
{
    for (size_t k = 0; k < choice->count; k++)
        if (is_wanted(choice->columns[k].name))
            return true;
    return false;
}

static const char *reason_to_leave_out(const struct choice *choice, const struct column *column,
                                       const struct column_stats *stats)
{
    if (stats->numbers + stats->times + stats->words == 0)
        return "empty";
    if (column->meaning == MEANS_IDENTIFIER || column->meaning == MEANS_PROCESS)
        return "an identifier";
    if (!stats_show_values(stats))
        return "not numbers";
    if (column->meaning == MEANS_OTHER_READING)
        return "not memory";
    if (column->meaning == MEANS_TOTAL)
        return "a running total";
    if (column->meaning == MEANS_FREE && !name_is_available(column->name) &&
        has_column(choice, name_is_available))
        return "the page cache lowers it too";
    if (column->meaning == MEANS_NOTHING && stats->packed_dates == stats->numbers &&
        stats->numbers > 0)
        return "dates";
    if (stats->times > stats->numbers || column->meaning == MEANS_TIME)
        return "a time";
    return column->meaning == MEANS_ITERATION && !stats->sizes ? "a count of iterations" : NULL;
}

static bool is_page_cache(const struct choice *choice, size_t k)
{
    return name_is_page_cache(choice->columns[k].name) && stats_show_numbers(&choice->stats[k]) &&
           has_column(choice, name_is_free_pages) && has_column(choice, name_is_block_buffers);
}

static int find_series(struct choice *choice, struct string_list *notes)
{
    struct string_list left_out = {0};
    size_t found = 0;

    for (size_t k = 0; k < choice->count; k++) {
        struct column *column = &choice->columns[k];
        if (column->role != ROLE_NONE)
            continue;
        const char *reason = reason_to_leave_out(choice, column, &choice->stats[k]);
        if (!reason && is_page_cache(choice, k))
            reason = "page cache, which counts as free";
        if (!reason || (choice->count == 1 && stats_show_numbers(&choice->stats[k]))) {
            column->role = ROLE_SERIES;
            found++;
        } else if (strcmp(reason, "empty") != 0 || !is_unnamed(column)) {
            string_list_take(&left_out, xasprintf("%s (%s)", column->name, reason));
        }
    }

    char *list = string_list_join(&left_out, ", ");
    if (found == 0)
        error_set("found no column to judge%s%s; name one with --column",
                  *list ? ", having left out " : "", list);
    else if (*list)
        string_list_take(notes, xasprintf("Left out: %s.", list));
    free(list);
    string_list_free(&left_out);
    return found > 0 ? 0 : -1;
}

static int assign_roles(struct choice *choice, const struct table_options *options,
                        struct string_list *notes)
{
    for (size_t i = 0; i < options->columns.count; i++)
        if (assign(choice, options->columns.items[i], ROLE_SERIES) < 0)
            return -1;
    if (!options->x)
        find_x(choice);
    else if (strcasecmp(options->x, "none") != 0 && assign(choice, options->x, ROLE_X) < 0)
        return -1;
    if (options->columns.count == 0 && find_series(choice, notes) < 0)
        return -1;

    for (size_t k = 0; k < choice->count; k++) {
        struct column *column = &choice->columns[k];
        if (column->role == ROLE_NONE && column->meaning == MEANS_PROCESS)
            column->role = ROLE_PROCESS;
        else if (column->role == ROLE_NONE && is_page_cache(choice, k))
            column->role = ROLE_PAGE_CACHE;
    }
    return 0;
}

static int settle_formats(struct choice *choice, char given_mark, char delimiter)
{
    char proven_mark = 0;
    for (size_t k = 0; k < choice->count && !proven_mark; k++)
        if (choice->columns[k].meaning != MEANS_IDENTIFIER)
            proven_mark = stats_decimal_mark(&choice->stats[k]);

    for (size_t k = 0; k < choice->count; k++) {
        struct column *column = &choice->columns[k];
        column->mark = given_mark;
        if (column->role != ROLE_NONE && column->role != ROLE_PROCESS &&
            stats_conclude(&choice->stats[k], proven_mark, delimiter, column) < 0)
            return -1;
    }
    return 0;
}

int columns_choose(const struct preview *preview, const struct layout *layout,
                   const struct table_options *options, struct column *columns,
                   struct string_list *notes)
{
    struct choice choice = {columns, xcalloc(layout->columns, sizeof *choice.stats),
                            layout->columns};

    name_columns(layout, columns);
    gather_stats(preview, layout, choice.stats);
    if (layout->splitter.keyed)
        recognise_bare_x(&choice);
    int status = assign_roles(&choice, options, notes);
    if (status == 0)
        status = settle_formats(&choice, options->decimal_mark, layout->splitter.delimiter);
    free(choice.stats);
    return status;
}
