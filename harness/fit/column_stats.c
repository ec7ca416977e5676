#include "fit/column_stats.h"

#include "fit/number.h"
#include "fit/time_value.h"
#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const char MARKS[WAYS] = {'.', ','};

static void follow(struct cell_stats *way, double value, int decimals, bool only)
{
    if (way->cells++ == 0)
        way->first = way->last = value;
    way->only += only;
    way->rises += value > way->last;
    way->falls += value < way->last;
    way->last = value;
    way->largest = fmax(way->largest, fabs(value));
    way->decimals = decimals > way->decimals ? decimals : way->decimals;
    row_counter_add(&way->counter, value);
}

static void note_ambiguous(struct column_stats *stats, const char *text, int64_t line)
{
    if (stats->ambiguous_line == 0) {
        stats->ambiguous_line = line;
        snprintf(stats->ambiguous, sizeof stats->ambiguous, "%s", text);
    }
}

static bool add_number(struct column_stats *stats, const char *text, int64_t line)
{
    struct number numbers[WAYS];
    bool read[WAYS];

    for (int i = 0; i < WAYS; i++)
        read[i] = number_parse(text, MARKS[i], &numbers[i]);
    for (int i = 0; i < WAYS; i++) {
        if (read[i]) {
            follow(&stats->as_number[i], numbers[i].value, numbers[i].decimals, !read[1 - i]);
            stats->sizes |= numbers[i].unit > 0;
            stats->hundreds |= numbers[i].bare && numbers[i].value >= 100;
        }
    }
    if (read[0] && read[1] && numbers[0].value != numbers[1].value) {
        note_ambiguous(stats, text, line);
        stats->padded |= numbers[0].padded || numbers[1].padded;
    }
    return read[0] || read[1];
}

static bool add_time(struct column_stats *stats, const char *text, int64_t line)
{
    struct time_value times[WAYS];
    bool read[WAYS];

    for (int i = 0; i < WAYS; i++)
        read[i] = time_value_parse(text, i, &times[i]);
    for (int i = 0; i < WAYS; i++) {
        if (read[i]) {
            follow(&stats->as_time[i], times[i].seconds, 0, !read[1 - i]);
            stats->dates |= times[i].has_date;
            stats->times_of_day |= times[i].has_time;
        }
    }
    if (read[0] && read[1] && times[0].seconds != times[1].seconds)
        note_ambiguous(stats, text, line);
    return read[0] || read[1];
}

static bool is_packed_date(const char *text)
{
    struct tm day;

    return strlen(text) == strlen("YYYYMMDD") &&
           (text[0] == '0' || text_starts_with(text, "19") || text_starts_with(text, "20")) &&
           strptime(text, "%Y%m%d", &day) == strchr(text, '\0');
}

void stats_add_cell(struct column_stats *stats, const char *text, int64_t line)
{
    if (is_missing(text))
        return;

    stats->packed_dates += is_packed_date(text);
    if (add_number(stats, text, line))
        stats->numbers++;
    else if (add_time(stats, text, line))
        stats->times++;
    else
        stats->words++;
}

bool stats_show_values(const struct column_stats *stats)
{
    return stats->numbers + stats->times > stats->words;
}

bool stats_show_numbers(const struct column_stats *stats)
{
    return stats->numbers > stats->times + stats->words;
}

char stats_decimal_mark(const struct column_stats *stats)
{
    int64_t lead = stats->as_number[0].only - stats->as_number[1].only;
    if (lead == 0 || !stats_show_numbers(stats))
        return 0;
    return MARKS[lead < 0];
}

/* For a column whose only marks stand before exactly three digits. 0 if nothing decides. */
static char weigh_decimal_mark(const struct column_stats *stats, char known_mark, char delimiter,
                               const struct column *column)
{
    bool comma = strchr(stats->ambiguous, ',');
    char if_thousands = MARKS[!comma];
    const char *unit = name_size_unit(column->name);
    bool whole = column->meaning == MEANS_ITERATION || (unit && *unit == 'B' && !stats->sizes);

    /* No format writes both 999 and 1,000 for a fraction. */
    if (stats->padded && stats->hundreds)
        return if_thousands;
    if (known_mark)
        return known_mark;
    if (delimiter == ',')
        return '.';
    if (whole)
        return if_thousands;
    return comma || delimiter == ';' ? 0 : '.';
}

static int conclude_numbers(const struct column_stats *stats, char known_mark, char delimiter,
                            struct column *column)
{
    if (!column->mark)
        column->mark = stats_decimal_mark(stats);
    if (!column->mark && stats->ambiguous_line)
        column->mark = weigh_decimal_mark(stats, known_mark, delimiter, column);
    else if (!column->mark)
        column->mark = known_mark ? known_mark : MARKS[delimiter == ';'];
    if (column->mark)
        return 0;
    return error_set("line %ld: '%s' in %s could be a fraction or thousands; give the decimal mark "
                     "with --decimal point or --decimal comma",
                     stats->ambiguous_line, stats->ambiguous, column->name);
}

static bool likely_day_first(const struct column_stats *stats)
{
    const struct cell_stats *ways = stats->as_time;
    if (ways[0].only != ways[1].only)
        return ways[1].only > ways[0].only;
    return fabs(ways[1].last - ways[1].first) < fabs(ways[0].last - ways[0].first);
}

const struct cell_stats *stats_likely_way(const struct column_stats *stats)
{
    if (stats->times > stats->numbers)
        return &stats->as_time[likely_day_first(stats)];

    const struct cell_stats *ways = stats->as_number;
    if (ways[0].only != ways[1].only)
        return &ways[ways[1].only > ways[0].only];
    return &ways[ways[1].falls < ways[0].falls];
}

int stats_conclude(const struct column_stats *stats, char known_mark, char delimiter,
                   struct column *column)
{
    const struct cell_stats *way = stats_likely_way(stats);

    column->times = stats->times > stats->numbers;
    if (column->times) {
        column->whole_days = !stats->times_of_day;
        column->day_first = likely_day_first(stats);
        /* A log with times of day does not skip a month at midnight. Bare dates might. */
        if (stats->ambiguous_line && !way->only && !stats->times_of_day)
            return error_set("line %ld: '%s' in %s could have the day or the month first; write "
                             "dates as 2026-01-31, or count rows with --x none",
                             stats->ambiguous_line, stats->ambiguous, column->name);
    } else {
        if (conclude_numbers(stats, known_mark, delimiter, column) < 0)
            return -1;
        way = &stats->as_number[column->mark == ','];
    }
    if (stats->sizes && name_size_unit(column->name))
        column->bare_unit = size_suffix_scale(name_size_unit(column->name));
    column->decimals = way->decimals;
    column->largest = way->largest;
    column->descending = way->falls > way->rises;
    return 0;
}
