#include "fit/layout.h"

#include "fit/column_names.h"
#include "fit/number.h"
#include "fit/time_value.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 4096,
    LONGEST_NAME = 1024,
    SAMPLE_LINES = 400,
    ENOUGH_LINES = 8,  /* to do without a last one that may be cut off */
    MOST_SETTINGS = 4, /* lines of them above a key=value log */
};

/* One way of cutting the lines, and how well it does. */
struct reading {
    struct splitter splitter;
    size_t columns, first_row;
    bool *holds_values;    /* by column */
    const char *header;    /* or NULL */
    int64_t misfit_header; /* the line of what looks like a header, but has too few fields */
    bool counts_rows;      /* its first column does */
    bool short_tails;      /* no last field is longer than a group of thousands */
    bool mostly_regular;   /* most lines that could be rows have that many fields */
    bool has_numbers;      /* and not only times */
    bool has_keys;         /* some value is written key=value */
    double score;
};

void row_counter_add(struct row_counter *counter, double value)
{
    if (counter->seen == 0)
        counter->first = value;
    if (counter->seen == 1)
        counter->step = value - counter->first;
    counter->broken |= value != counter->first + counter->step * (double)counter->seen++;
}

bool row_counter_holds(const struct row_counter *counter)
{
    return !counter->broken && counter->seen >= 3 && counter->step > 0 &&
           (counter->first == 0 || counter->first == counter->step);
}

static bool is_value(const char *text)
{
    return is_number(text) || is_time(text);
}

static bool has_value(const struct fields *fields)
{
    for (size_t k = 0; k < fields->count; k++)
        if (is_value(fields->items[k]))
            return true;
    return false;
}

/* pidstat puts the time of day where the name of its first column would be. */
static bool is_stamped_header(const struct fields *fields)
{
    bool names_amount = false;

    if (fields->count < 3 || !strchr(fields->items[0], ':'))
        return false;
    for (size_t k = 1; k < fields->count; k++) {
        if (is_value(fields->items[k]))
            return false;
        names_amount |=
            name_meaning(fields->items[k]) == MEANS_AMOUNT || name_is_free_pages(fields->items[k]);
    }
    return names_amount && is_time(fields->items[0]);
}

/* Splits a line of the sample if it could be a row: it has a digit, and is no comment. */
static bool split_sample(const struct preview *preview, size_t i, const struct reading *reading,
                         struct fields *fields)
{
    const char *text = preview->lines[i].text;
    if (line_comment(text) || !strpbrk(text, "0123456789"))
        return false;
    fields_split(fields, text, &reading->splitter);
    return !is_stamped_header(fields);
}

/* The count of fields that most lines with a value have, by Boyer and Moore's vote. */
static size_t usual_columns(const struct preview *sample, const struct reading *reading,
                            struct fields *fields)
{
    size_t columns = 0, lead = 0;

    for (size_t i = 0; i < sample->count; i++) {
        if (!split_sample(sample, i, reading, fields) || !has_value(fields))
            continue;
        if (lead == 0)
            columns = fields->count;
        lead = fields->count == columns ? lead + 1 : lead - 1;
    }
    return reading->splitter.ruled_columns ? reading->splitter.ruled_columns : columns;
}

/* Rewards rows of equal length whose fields are values. */
static void score_rows(const struct preview *sample, struct reading *reading, struct fields *fields)
{
    long *votes = xcalloc(reading->columns, sizeof *votes);
    double lines = 0, regular = 0, values = 0;
    struct row_counter counter = {0};

    reading->short_tails = true;
    for (size_t i = 0; i < sample->count; i++) {
        if (!split_sample(sample, i, reading, fields))
            continue;
        lines++;
        if (fields->count != reading->columns && !reading->splitter.ruled_columns)
            continue;
        regular++;
        for (size_t k = 0; k < fields->count; k++) {
            const char *text = fields->items[k];
            bool value = is_value(text), cut_group = k > 0 && *text == '0' && strlen(text) == 3 &&
                                                     strspn(text, "0123456789") == 3;
            reading->has_numbers |= is_number(text);
            reading->has_keys |= value && *fields->keys[k];
            votes[k] += value ? 1 : -!is_missing(text);
            values += value && !cut_group;
            counter.broken |= cut_group;
        }
        if (is_number(fields->items[0]))
            row_counter_add(&counter, strtod(fields->items[0], NULL));
        if (is_value(fields->items[fields->count - 1]))
            reading->short_tails &= strlen(fields->items[fields->count - 1]) <= 3;
    }
    for (size_t k = 0; k < reading->columns; k++)
        reading->holds_values[k] = votes[k] > 0;
    free(votes);

    reading->counts_rows = reading->columns > 1 && row_counter_holds(&counter);
    reading->mostly_regular = 2 * regular > lines;
    if (values > 0)
        reading->score = 2 * regular / lines + values / regular / (double)reading->columns;
}

/* A row has a value in the first column that should have one, or else nothing. */
static bool is_row(const struct reading *reading, const struct fields *fields)
{
    for (size_t k = 0; k < reading->columns; k++)
        if (reading->holds_values[k] && !is_missing(fields_get(fields, k)))
            return is_value(fields->items[k]) && (fields->count > 1 || reading->columns == 1);
    return false;
}

static bool is_row_of_units(const struct fields *fields)
{
    for (size_t k = 0; k < fields->count; k++)
        if (!name_is_unit(fields->items[k]))
            return false;
    return true;
}

/* `nvidia-smi dmon` has its names in one comment, and "Idx MB MB" in the next. */
static bool is_mostly_units(const struct fields *fields)
{
    size_t units = 0;

    for (size_t k = 0; k < fields->count; k++)
        units += name_is_unit(fields->items[k]);
    return 2 * units > fields->count;
}

/* Names with spaces in them are usually set further apart than that. */
static void split_header(const struct reading *reading, const char *text, struct fields *fields)
{
    fields_split(fields, text, &reading->splitter);
    if (reading->splitter.delimiter != ' ' || fields->count <= reading->columns)
        return;

    char *tabbed = text_replace_all(text, "  ", "\t");
    size_t kept = 0;
    fields_split(fields, tabbed, &(struct splitter){.delimiter = '\t'});
    for (size_t k = 0; k < fields->count; k++)
        if (*fields->items[k])
            fields->items[kept++] = fields->items[k];
    fields->count = kept;
    free(tabbed);
}

static bool header_fits(const struct reading *reading, const struct fields *fields)
{
    size_t used = fields_used(fields);
    if (used > reading->columns)
        return reading->splitter.delimiter != ' '; /* rows may leave their last cells off */
    if (used > 1 && reading->splitter.delimiter == ' ' && name_is_command(fields->items[used - 1]))
        return true;
    for (size_t k = used; k < reading->columns; k++)
        if (reading->holds_values[k])
            return false;
    return true;
}

/* Any comment fits a single column, so only one word is taken for its name. */
static bool is_sentence(const struct reading *reading, const char *comment)
{
    return reading->columns == 1 && strchr(comment, ' ');
}

/* The nearest line above the rows that fits them. A comment serves only if nothing else does. */
static void find_header(const struct preview *sample, struct reading *reading,
                        struct fields *fields)
{
    const char *fallback = NULL;
    bool only_units = false;
    size_t suspect = 0; /* a line with values: names such as 0, 1, 2, or else a damaged row */

    for (size_t i = reading->first_row; i-- > 0;) {
        const char *text = sample->lines[i].text, *comment = line_comment(text);
        text = comment ? comment : text;
        if (line_is_blank(text))
            continue;
        split_header(reading, text, fields);
        if (!header_fits(reading, fields)) {
            if (!comment && !reading->misfit_header && fields_used(fields) > 1)
                reading->misfit_header = sample->lines[i].number;
        } else if (comment) {
            if ((!fallback || only_units) && !is_sentence(reading, text)) {
                fallback = text;
                only_units = is_mostly_units(fields);
            }
        } else if (is_row_of_units(fields) && reading->columns > 1) {
            fallback = text;
        } else if (has_value(fields) && !is_stamped_header(fields)) {
            fallback = text;
            suspect = i;
        } else {
            reading->header = text;
            reading->first_row = suspect ? suspect : reading->first_row;
            return;
        }
    }
    reading->header = fallback;
}

static struct reading try_splitter(const struct preview *sample, struct splitter splitter)
{
    struct reading reading = {.splitter = splitter};
    struct fields fields = {0};

    reading.columns = usual_columns(sample, &reading, &fields);
    if (reading.columns >= (splitter.delimiter ? 2 : 1)) {
        reading.holds_values = xcalloc(reading.columns, sizeof *reading.holds_values);
        score_rows(sample, &reading, &fields);
        while (reading.first_row < sample->count &&
               !(split_sample(sample, reading.first_row, &reading, &fields) &&
                 is_row(&reading, &fields)))
            reading.first_row++;
        const bool has_rows = reading.first_row < sample->count;
        if (has_rows && !splitter.keyed)
            find_header(sample, &reading, &fields);

        /* Commas and spaces also stand inside numbers; the other delimiters do not. */
        bool distinctive = splitter.ruled_columns || !strchr(", ", splitter.delimiter);
        reading.score += 1.5 * (reading.header != NULL) + 2 * reading.counts_rows +
                         3 * (distinctive && reading.mostly_regular);
        if (!has_rows || (splitter.keyed && !reading.has_keys))
            reading.score = 0;
    }
    fields_free(&fields);
    return reading;
}

/* With no header, 16,777,216 is one number, and 12,5 could be one or two. */
static int break_tie(const struct preview *sample, const struct reading **best,
                     const struct reading *whole)
{
    const struct line *line = &sample->lines[whole->first_row];

    if (*best == whole || (*best)->header || (*best)->score > whole->score || !(*best)->short_tails)
        return 0;
    if ((*best)->columns > 2) {
        *best = whole;
        return 0;
    }
    return error_set("line %ld: '%.60s' could be one number or two; add a header row that names "
                     "the columns",
                     line->number, line->text);
}

static void name_by_header(const struct reading *reading, struct layout *layout)
{
    struct fields fields = {0};

    split_header(reading, reading->header, &fields);
    size_t used = fields_used(&fields);
    layout->ends_in_command =
        used > 1 && layout->splitter.delimiter == ' ' && name_is_command(fields.items[used - 1]);
    if (used > layout->columns || layout->ends_in_command)
        layout->columns = used;
    for (size_t k = 0; k < layout->columns; k++)
        string_list_add(&layout->names,
                        k == 0 && is_stamped_header(&fields) ? "time" : fields_get(&fields, k));
    fields_free(&fields);
}

/* The rows begin at the first whole one whose keys come again: before it, they are settings. */
static void name_by_keys(const struct preview *sample, struct layout *layout)
{
    struct fields fields = {0};
    size_t first = layout->first_row;

    for (size_t i = first, tried = 0; i < sample->count && tried < MOST_SETTINGS; i++) {
        if (line_comment(sample->lines[i].text))
            continue;
        fields_split(&fields, sample->lines[i].text, &layout->splitter);
        if (fields.count != layout->columns || !has_value(&fields))
            continue;

        size_t same = 0;
        while (same < layout->names.count &&
               strcmp(fields.keys[same], layout->names.items[same]) == 0)
            same++;
        if (same == layout->columns)
            break;
        string_list_free(&layout->names);
        for (size_t k = 0; k < layout->columns; k++)
            string_list_add(&layout->names, fields.keys[k]);
        first = i;
        tried++;
    }
    layout->first_row = first;
    fields_free(&fields);
}

static int adopt(const struct preview *sample, const struct reading *reading, struct layout *layout)
{
    if (reading->score == 0)
        return error_set(sample->count ? "found no column of numbers" : "it is empty");
    if (!reading->header && reading->misfit_header && reading->splitter.delimiter != ' ')
        return error_set("line %ld has %zu fields, more than the header on line %ld; a number with "
                         "a comma in it needs quotes",
                         sample->lines[reading->first_row].number, reading->columns,
                         reading->misfit_header);

    if (reading->columns > MOST_COLUMNS)
        return error_set(
            "line %ld has %zu fields, and the limit is %d; each series must be a column, not a row",
            sample->lines[reading->first_row].number, reading->columns, MOST_COLUMNS);

    *layout = (struct layout){.splitter = reading->splitter,
                              .columns = reading->columns,
                              .first_row = reading->first_row};
    if (reading->header)
        name_by_header(reading, layout);
    else if (reading->splitter.keyed)
        name_by_keys(sample, layout);

    if (layout->columns > MOST_COLUMNS)
        return error_set("the header has %zu fields, and the limit is %d", layout->columns,
                         MOST_COLUMNS);
    for (size_t k = 0; k < layout->names.count; k++)
        if (strlen(layout->names.items[k]) > LONGEST_NAME)
            return error_set("the name of column %zu is longer than %d bytes", k + 1, LONGEST_NAME);
    return 0;
}

static const struct reading *best_of(const struct reading *readings, size_t count)
{
    const struct reading *best = readings;

    for (size_t i = 1; i < count; i++)
        if (readings[i].score > best->score)
            best = &readings[i];
    return best;
}

int layout_find(const struct preview *preview, struct layout *layout)
{
    static const char delimiters[] = {'\t', ';', '|', ',', ' ', '\0'}; /* the first wins a tie */
    struct reading readings[2 * COUNT_OF(delimiters) + 1];
    struct preview sample = {.lines = preview->lines};
    struct splitter ruled = {0};
    bool any_sign = false;
    size_t count = 0;

    for (size_t rows = 0; sample.count < preview->count && rows < SAMPLE_LINES; sample.count++) {
        const char *text = preview->lines[sample.count].text;
        if (preview->lines[sample.count].unfinished && rows >= ENOUGH_LINES)
            break;
        if (!ruled.ruled_columns)
            splitter_from_rule(&ruled, text);
        any_sign |= strchr(text, '=') != NULL;
        rows += !line_comment(text) && !line_is_blank(text);
    }
    if (ruled.ruled_columns)
        readings[count++] = try_splitter(&sample, ruled);
    for (size_t i = 0; i < COUNT_OF(delimiters); i++)
        readings[count++] = try_splitter(&sample, (struct splitter){.delimiter = delimiters[i]});

    const struct reading *best = best_of(readings, count), *whole = &readings[count - 1];

    /* In a table with a header, n=4 is a remark or part of a command line. */
    if (any_sign && !(best->score > 0 && best->header && best->has_numbers)) {
        const struct reading *keyed = &readings[count];
        for (size_t i = 0; i < COUNT_OF(delimiters); i++)
            readings[count++] =
                try_splitter(&sample, (struct splitter){.delimiter = delimiters[i], .keyed = true});
        keyed = best_of(keyed, COUNT_OF(delimiters));
        if (keyed->score > (best->has_numbers ? best->score : 0))
            best = keyed;
    }

    int status = best->score > 0 && !best->has_keys ? break_tie(&sample, &best, whole) : 0;
    if (status == 0)
        status = adopt(&sample, best, layout);

    for (size_t i = 0; i < count; i++)
        free(readings[i].holds_values);
    return status;
}

bool layout_split_row(const struct layout *layout, const char *line, struct fields *fields)
{
    if (line_is_blank(line) || line_comment(line))
        return false;
    fields_split(fields, line, &layout->splitter);
    if (layout->splitter.keyed)
        return true;
    if (layout->ends_in_command && fields->count > layout->columns)
        fields->count = layout->columns;
    for (size_t k = is_stamped_header(fields); k < layout->names.count; k++)
        if (strcmp(fields_get(fields, k), layout->names.items[k]) != 0)
            return true;
    return layout->names.count == 0;
}

bool layout_lacks_fields(const struct layout *layout, const struct line *line,
                         const struct fields *fields)
{
    return line->unfinished && fields->count < layout->columns && !layout->splitter.ruled_columns;
}
