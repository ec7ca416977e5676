#include "fit/table.h"

#include "analysis/series/verdict.h"
#include "fit/columns.h"
#include "fit/free_text.h"
#include "fit/interleaving.h"
#include "fit/match.h"
#include "fit/number.h"
#include "fit/time_value.h"
#include "support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TITLES = 8, LONG_STAY = 8 /* rows of one process, which could show growth */ };

static const double DAY = 86400;
static const double LARGEST_SAMPLE = 4e18; /* leaves room in an int64_t */

/* What is remembered of a column from row to row. */
struct progress {
    struct table_series *series;
    double previous, unit;
    size_t previous_length;   /* of its text */
    int64_t last_line;        /* that gave it a value */
    int64_t gap, longest_gap; /* rows with none since then, and between any two values */
    char *first_process;
    int64_t first_process_rows;
    bool other_process;
    struct interleaving interleaving;
};

struct reader {
    struct series_table *table;
    struct preview preview;
    struct layout layout;
    struct column *columns;
    struct progress *progress;
    struct fields fields;
    const struct column *x; /* or NULL */

    bool first_row_is_before; /* it is the level before the loop, rather than after an iteration */
    int64_t rows;
    double previous_x, midnights;
    struct line footer; /* the first line of text since the last row */
};

/* A power of ten that makes the values whole. Those beyond the preview may be finer, and larger. */
static double choose_scale(const struct column *column, bool complete)
{
    int decimals = complete || column->decimals > 3 ? column->decimals : 3;
    double room = floor(log10((complete ? 1e15 : 1e12) / fmax(column->largest, 1e-15)));
    return pow(10, fmax(0, fmin(decimals, room)));
}

static void describe_axis(const struct column *x, struct table_axis *axis)
{
    *axis = (struct table_axis){.iterations = true, .step = 1};
    if (!x) {
        axis->unit = "row";
        return;
    }

    bool unix_time = x->meaning == MEANS_TIME && could_be_unix_time(x->largest);
    const char *unit = x->whole_days ? "day" : x->times ? NULL : name_time_unit(x->name);
    axis->name = xstrdup(x->name);
    axis->iterations = x->meaning == MEANS_ITERATION && !x->times;
    axis->step = x->times ? 1e-3 : 1 / choose_scale(x, axis->iterations || x->decimals == 0);
    if (axis->iterations)
        axis->unit = "iteration";
    else if (unit)
        axis->unit = unit;
    else
        axis->unit = x->times || unix_time ? "second" : "unit";
}

static void prepare_table(struct reader *reader, bool complete)
{
    struct series_table *table = reader->table;

    for (size_t k = 0; k < reader->layout.columns; k++)
        table->count += reader->columns[k].role == ROLE_SERIES;
    struct table_series *series = table->series = xcalloc(table->count, sizeof *series);

    for (size_t k = 0; k < reader->layout.columns; k++) {
        const struct column *column = &reader->columns[k];
        if (column->role == ROLE_X)
            reader->x = column;
        if (column->role != ROLE_SERIES)
            continue;
        series->name = xstrdup(column->name);
        series->unit = name_size_unit(column->name);
        series->scale = choose_scale(column, complete);
        series->resolution = 1;
        series->negated = column->meaning == MEANS_FREE;
        reader->progress[k].series = series++;
    }
    describe_axis(reader->x, &table->axis);
}

static int not_readable(const struct column *column, const char *text)
{
    if (!column->times && is_number(text))
        return error_set("'%.40s' in %s does not fit the decimal %s of the other rows", text,
                         column->name, column->mark == ',' ? "comma" : "point");
    return error_set("'%.40s' in %s is not a %s", text, column->name,
                     column->times ? "date or time like the others" : "number");
}

static int read_x(struct reader *reader, const char *text, double *x)
{
    const struct column *column = reader->x;
    struct time_value when;
    struct number number;

    if (!column->times && number_parse(text, column->mark, &number)) {
        *x = number.value;
    } else if (column->times && time_value_parse(text, column->day_first, &when)) {
        *x = column->whole_days ? when.seconds / DAY : when.seconds + reader->midnights * DAY;
        if (reader->rows > 0 && !when.has_date && when.seconds < DAY &&
            *x < reader->previous_x - DAY / 2) {
            reader->midnights++;
            *x += DAY;
        }
    } else {
        return not_readable(column, text);
    }
    if (reader->rows > 0 && *x < reader->previous_x)
        return error_set("%s goes back to '%.40s'; the rows must be those of one run, in order",
                         column->name, text);
    return 0;
}

static int watch_process(struct progress *progress, const struct column *column, const char *text)
{
    if (is_missing(text))
        return 0;
    if (!progress->first_process)
        progress->first_process = xstrdup(text);

    const bool is_first = strcmp(text, progress->first_process) == 0;
    progress->first_process_rows += is_first;
    if (is_first ? progress->other_process : progress->first_process_rows >= LONG_STAY)
        return error_set("the rows of %s %.40s are mixed with others; keep only one %s's rows, or "
                         "give each a column",
                         column->name, progress->first_process, column->name);
    progress->other_process |= !is_first;
    return 0;
}

/* Sizes like 980M and 1.5G lose precision as they grow, so the latest suffix counts. */
static void note_precision(struct progress *progress, const struct number *number)
{
    struct table_series *series = progress->series;

    if (number->unit > 0 && number->unit != progress->unit) {
        series->unit = "B";
        series->resolution = progress->unit = number->unit;
    }
    if (number->decimals > 0)
        series->resolution =
            fmin(series->resolution, fmax(number->unit, 1) * pow(10, -number->decimals));
}

static bool read_value(const struct column *column, const char *text, struct number *number)
{
    if (!number_parse(text, column->mark, number))
        return false;
    if (number->unit == 0 && column->bare_unit > 0) {
        number->unit = column->bare_unit;
        number->value *= number->unit;
    }
    return true;
}

static double page_cache_in_row(const struct reader *reader)
{
    struct number number;
    double sum = 0;

    for (size_t k = 0; k < reader->layout.columns; k++)
        if (reader->columns[k].role == ROLE_PAGE_CACHE &&
            read_value(&reader->columns[k], fields_get(&reader->fields, k), &number))
            sum += number.value;
    return sum;
}

static int add_value(struct reader *reader, size_t k, int64_t iteration, bool repeated)
{
    const struct column *column = &reader->columns[k];
    const char *text = fields_get(&reader->fields, k);
    struct progress *progress = &reader->progress[k];
    struct table_series *series = progress->series;
    struct number number;

    if (is_missing(text))
        return 0;
    if (!read_value(column, text, &number))
        return not_readable(column, text);

    const double cache =
        series->negated && name_is_free_pages(column->name) ? page_cache_in_row(reader) : 0;
    const double used = series->negated ? -(number.value + cache) : number.value;
    if (fabs(used) * series->scale > LARGEST_SAMPLE)
        return error_set("'%.40s' in %s is too large", text, column->name);

    /* Rows within one tick of a clock are normal. Two values for one iteration are two series. */
    if (repeated && reader->table->axis.iterations && series->rows > 0 &&
        series->sketch.last.iteration == iteration && number.value != progress->previous)
        return error_set("%s has a second value for the same %s; keep only one series' rows",
                         column->name, reader->table->axis.name);

    int64_t value = llround(used * series->scale);
    if (series->rows++ == 0)
        sketch_start(&series->sketch, value);
    if (iteration > 0)
        sketch_add(&series->sketch, iteration, value);
    note_precision(progress, &number);
    interleaving_add(&progress->interleaving, used);
    if (!series->negated)
        climbs_add(&series->climbs, used);
    progress->previous = number.value;
    progress->previous_length = strlen(text);
    return 0;
}

static int add_row(struct reader *reader)
{
    struct table_axis *axis = &reader->table->axis;
    double x = (double)reader->rows + !reader->first_row_is_before;

    for (size_t k = 0; k < reader->layout.columns; k++)
        if (reader->columns[k].role == ROLE_PROCESS &&
            watch_process(&reader->progress[k], &reader->columns[k],
                          fields_get(&reader->fields, k)) < 0)
            return -1;
    if (reader->x) {
        const char *text = fields_get(&reader->fields, (size_t)(reader->x - reader->columns));
        if (is_missing(text))
            return error_set("%s is missing", reader->x->name);
        if (read_x(reader, text, &x) < 0)
            return -1;
    }
    if (reader->rows == 0) {
        bool before = reader->first_row_is_before && (x == 0 || !axis->iterations);
        axis->origin = before ? x : x - axis->step;
    }

    double iteration = round((x - axis->origin) / axis->step);
    if (iteration > LARGEST_SAMPLE)
        return error_set("%s is too large", axis->name);
    for (size_t k = 0; k < reader->layout.columns; k++)
        if (reader->progress[k].series &&
            add_value(reader, k, (int64_t)iteration, reader->rows > 0 && x == reader->previous_x) <
                0)
            return -1;
    reader->previous_x = x;
    reader->rows++;
    return 0;
}

/* Whether a word stands where the row's first value should, as in "Total 123" or "Job done". */
static bool is_text(const struct reader *reader)
{
    for (size_t k = 0; k < reader->layout.columns; k++) {
        const char *text = fields_get(&reader->fields, k);
        enum role role = reader->columns[k].role;
        if (role == ROLE_X || (role == ROLE_SERIES && !reader->x))
            return !isdigit((unsigned char)*text) && !is_missing(text) && !is_number(text) &&
                   !is_time(text);
    }
    return false;
}

/* vmstat and its like print their heading again on every screen. */
static bool repeats_a_title(const struct reader *reader, const char *text)
{
    for (size_t i = 0; i < reader->layout.first_row && i < MOST_TITLES; i++)
        if (strcmp(text, reader->preview.lines[i].text) == 0)
            return true;
    return false;
}

static bool has_no_value(const struct reader *reader)
{
    for (size_t k = 0; k < reader->layout.columns; k++)
        if (reader->progress[k].series && !is_missing(fields_get(&reader->fields, k)))
            return false;
    return true;
}

/* A number that lost its end would pull the floor down under all that came before it. */
static bool is_cut_short(const struct reader *reader, const struct line *line)
{
    const size_t count = reader->fields.count;

    if (layout_lacks_fields(&reader->layout, line, &reader->fields))
        return true;
    if (!line->unfinished || count == 0 || count > reader->layout.columns)
        return false;

    const struct progress *progress = &reader->progress[count - 1];
    const char *text = reader->fields.items[count - 1];
    struct number number;
    if (&reader->columns[count - 1] == reader->x && !reader->x->descending)
        return number_parse(text, reader->x->mark, &number) && number.value < reader->previous_x;
    if (!progress->series || is_missing(text))
        return false;
    if (!read_value(&reader->columns[count - 1], text, &number))
        return true;
    return number.value < progress->previous &&
           (strlen(text) < progress->previous_length || number.value < progress->previous / 2);
}

static void follow_gaps(struct reader *reader, const struct line *line)
{
    for (size_t k = 0; k < reader->layout.columns; k++) {
        struct progress *progress = &reader->progress[k];
        if (is_missing(fields_get(&reader->fields, k))) {
            progress->gap++;
            continue;
        }
        if (progress->last_line && progress->gap > progress->longest_gap)
            progress->longest_gap = progress->gap;
        progress->gap = 0;
        progress->last_line = line->number;
    }
}

static int check_keys(const struct reader *reader, const struct line *line)
{
    const struct string_list *keys = &reader->layout.names;

    for (size_t k = 0; k < keys->count && k < reader->fields.count; k++)
        if (strcmp(reader->fields.keys[k], keys->items[k]) != 0)
            return error_set("line %ld does not have the keys of line %ld; keep only the lines "
                             "that are samples",
                             line->number, reader->preview.lines[reader->layout.first_row].number);
    return 0;
}

static int add_line(struct reader *reader, const struct line *line)
{
    const struct layout *layout = &reader->layout;
    if (repeats_a_title(reader, line->text) ||
        !layout_split_row(layout, line->text, &reader->fields))
        return 0;

    if (is_text(reader)) {
        if (!reader->footer.text)
            reader->footer = (struct line){xstrndup(line->text, 60), line->number, false};
        return 0;
    }
    if (is_cut_short(reader, line)) {
        string_list_take(&reader->table->notes,
                         xasprintf("Left out: line %ld, where the file is cut off.", line->number));
        return 0;
    }
    if (layout->splitter.keyed && check_keys(reader, line) < 0)
        return -1;
    follow_gaps(reader, line);
    if (has_no_value(reader))
        return 0;
    if (reader->footer.text)
        return error_set("line %ld: '%s' is not a row of numbers; a comment begins with #",
                         reader->footer.number, reader->footer.text);

    /* Between blanks, a field that is missing shifts all that follow. */
    size_t count = fields_used(&reader->fields);
    bool may_be_short = layout->splitter.delimiter != ' ' || layout->splitter.ruled_columns;
    if (count > layout->columns || (count < layout->columns && !may_be_short))
        return error_set("line %ld has %zu fields, where the others have %zu", line->number, count,
                         layout->columns);
    return add_row(reader) < 0 ? error_prefix("line %ld", line->number) : 0;
}

static int add_preview(struct reader *reader)
{
    const struct preview *preview = &reader->preview;
    size_t first = reader->layout.first_row, rows = 0;
    bool backwards = reader->x && reader->x->descending;

    if (backwards && !preview->complete)
        return error_set("%s runs backwards, and the file is too long to turn round; put the "
                         "oldest row first",
                         reader->x->name);

    /* The shortest log that can pass has no row to spare. */
    for (size_t i = first; i < preview->count && rows <= VERDICT_MIN_ITERATIONS; i++)
        rows += layout_split_row(&reader->layout, preview->lines[i].text, &reader->fields);
    reader->first_row_is_before = rows > VERDICT_MIN_ITERATIONS;

    for (size_t i = first; i < preview->count; i++)
        if (add_line(reader, &preview->lines[backwards ? preview->count - 1 - (i - first) : i]) < 0)
            return -1;
    return 0;
}

static int refuse_mixed_series(const struct reader *reader)
{
    for (size_t k = 0; k < reader->layout.columns; k++) {
        int count = interleaving_series_count(&reader->progress[k].interleaving);
        if (count > 1)
            return error_set("line %ld: from here on, the rows of %s look like %d series taking "
                             "turns, and one that is level would hide one that rises; give each "
                             "GPU or process a column or a file",
                             reader->preview.lines[reader->layout.first_row].number,
                             reader->columns[k].name, count);
    }
    return 0;
}

static void note_early_ends(const struct reader *reader)
{
    struct string_list *notes = &reader->table->notes;

    for (size_t k = 0; k < reader->layout.columns; k++) {
        const struct progress *progress = &reader->progress[k];
        if (progress->series && progress->gap > progress->longest_gap)
            string_list_take(notes, xasprintf("%s has no value beyond line %ld.",
                                              progress->series->name, progress->last_line));
    }
    if (reader->footer.text)
        string_list_take(notes,
                         xasprintf("Left out: the text from line %ld on.", reader->footer.number));
}

static int read_rows(struct reader *reader, struct line_reader *lines,
                     const struct table_options *options)
{
    const struct preview *preview = &reader->preview;
    struct line line;
    int status = 0;

    if (columns_choose(preview, &reader->layout, options, reader->columns, &reader->table->notes) <
        0)
        return -1;
    if (options->columns.count == 0 &&
        free_text_check(preview, &reader->layout, reader->columns) < 0)
        return -1;
    prepare_table(reader, preview->complete);
    if (add_preview(reader) < 0)
        return -1;
    while (!preview->complete && (status = line_reader_next(lines, &line)) > 0)
        if (add_line(reader, &line) < 0)
            return -1;

    note_early_ends(reader);
    return status < 0 ? status : refuse_mixed_series(reader);
}

static int read_laid_out(struct reader *reader, struct line_reader *lines,
                         const struct table_options *options)
{
    size_t count = reader->layout.columns;
    reader->columns = xcalloc(count, sizeof *reader->columns);
    reader->progress = xcalloc(count, sizeof *reader->progress);

    int status = read_rows(reader, lines, options);

    for (size_t k = 0; k < count; k++) {
        free(reader->columns[k].name);
        free(reader->progress[k].first_process);
    }
    free(reader->columns);
    free(reader->progress);
    free(reader->footer.text);
    fields_free(&reader->fields);
    return status;
}

static int read_file(FILE *file, struct table_options options, struct matcher *matcher,
                     struct series_table *table)
{
    struct line_reader *lines = line_reader_open(file, matcher);
    struct reader reader = {.table = table};
    int status = preview_read(&reader.preview, lines);

    if (matcher) {
        options.columns = TEXTS_OF(matcher->x_group == 1 ? "2" : "1");
        if (!options.x)
            options.x = matcher->x_group ? "1" : "none";
    }
    if (status == 0) {
        status = matcher ? matcher_lay_out(matcher, &reader.layout)
                         : layout_find(&reader.preview, &reader.layout);
        if (status == 0)
            status = read_laid_out(&reader, lines, &options);
        if (status != 0 && !matcher)
            free_text_suggest_match(&reader.preview);
    }
    string_list_free(&reader.layout.names);
    preview_free(&reader.preview);
    line_reader_close(lines);
    return status;
}

int series_table_read(FILE *file, const struct table_options *options, struct series_table *table)
{
    struct matcher matcher;

    *table = (struct series_table){0};
    if (!options->match)
        return read_file(file, *options, NULL, table);
    if (options->columns.count > 0)
        return error_set(
            "--match gives the one column to judge, so --column cannot be used with it");
    if (matcher_open(&matcher, options->match, options->x) != 0)
        return -1;

    const int status = read_file(file, *options, &matcher, table);
    matcher_close(&matcher);
    return status;
}

void series_table_free(struct series_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->series[i].name);
    free(table->series);
    free(table->axis.name);
    string_list_free(&table->notes);
}
