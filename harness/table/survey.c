#include "table/survey.h"

#include "table/moment.h"
#include "table/number.h"

#include "support/error.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

static const char MARKS[WAYS] = {'.', ','};

static void follow(struct way *way, double value, int decimals, bool only)
{
    if (way->cells++ == 0)
        way->first = way->last = value;
    way->only += only;
    way->rises += value > way->last;
    way->falls += value < way->last;
    way->last = value;
    way->largest = fmax(way->largest, fabs(value));
    way->decimals = decimals > way->decimals ? decimals : way->decimals;
    counter_add(&way->counter, value);
}

static void note_ambiguous(struct column_survey *survey, const char *text, int64_t line)
{
    if (survey->ambiguous_line == 0) {
        survey->ambiguous_line = line;
        snprintf(survey->ambiguous, sizeof survey->ambiguous, "%s", text);
    }
}

static bool survey_number(struct column_survey *survey, const char *text, int64_t line)
{
    struct number numbers[WAYS];
    bool read[WAYS];

    for (int i = 0; i < WAYS; i++)
        read[i] = number_parse(text, MARKS[i], &numbers[i]);
    for (int i = 0; i < WAYS; i++) {
        if (read[i]) {
            follow(&survey->as_number[i], numbers[i].value, numbers[i].decimals, !read[1 - i]);
            survey->sizes |= numbers[i].unit > 0;
            survey->hundreds |= numbers[i].bare && numbers[i].value >= 100;
        }
    }
    if (read[0] && read[1] && numbers[0].value != numbers[1].value) {
        note_ambiguous(survey, text, line);
        survey->padded |= numbers[0].padded || numbers[1].padded;
    }
    return read[0] || read[1];
}

static bool survey_moment(struct column_survey *survey, const char *text, int64_t line)
{
    struct moment moments[WAYS];
    bool read[WAYS];

    for (int i = 0; i < WAYS; i++)
        read[i] = moment_parse(text, i, &moments[i]);
    for (int i = 0; i < WAYS; i++) {
        if (read[i]) {
            follow(&survey->as_moment[i], moments[i].seconds, 0, !read[1 - i]);
            survey->dates |= moments[i].has_date;
            survey->times_of_day |= moments[i].has_time;
        }
    }
    if (read[0] && read[1] && moments[0].seconds != moments[1].seconds)
        note_ambiguous(survey, text, line);
    return read[0] || read[1];
}

void survey_cell(struct column_survey *survey, const char *text, int64_t line)
{
    if (is_missing(text))
        return;

    if (survey_number(survey, text, line))
        survey->numbers++;
    else if (survey_moment(survey, text, line))
        survey->moments++;
    else
        survey->words++;
}

bool survey_holds_values(const struct column_survey *survey)
{
    return survey->numbers + survey->moments > survey->words;
}

bool survey_holds_numbers(const struct column_survey *survey)
{
    return survey->numbers > survey->moments + survey->words;
}

char survey_decimal_mark(const struct column_survey *survey)
{
    int64_t lead = survey->as_number[0].only - survey->as_number[1].only;
    if (lead == 0 || !survey_holds_numbers(survey))
        return 0;
    return MARKS[lead < 0];
}

/* For a column whose only marks stand before exactly three digits. 0 if nothing decides. */
static char weigh_decimal_mark(const struct column_survey *survey, char known_mark, char delimiter,
                               const struct column *column)
{
    bool comma = strchr(survey->ambiguous, ',');
    char if_thousands = MARKS[!comma];
    const char *unit = name_size_unit(column->name);
    bool whole = column->meaning == MEANS_ITERATION || (unit && *unit == 'B' && !survey->sizes);

    /* No format writes both 999 and 1,000 for a fraction. */
    if (survey->padded && survey->hundreds)
        return if_thousands;
    if (known_mark)
        return known_mark;
    if (delimiter == ',')
        return '.';
    if (whole)
        return if_thousands;
    return comma || delimiter == ';' ? 0 : '.';
}

static int conclude_numbers(const struct column_survey *survey, char known_mark, char delimiter,
                            struct column *column)
{
    if (!column->mark)
        column->mark = survey_decimal_mark(survey);
    if (!column->mark && survey->ambiguous_line)
        column->mark = weigh_decimal_mark(survey, known_mark, delimiter, column);
    else if (!column->mark)
        column->mark = known_mark ? known_mark : MARKS[delimiter == ';'];
    if (column->mark)
        return 0;
    return error_set("line %ld: '%s' in %s could be a fraction or thousands; give the decimal mark "
                     "with --decimal point or --decimal comma",
                     survey->ambiguous_line, survey->ambiguous, column->name);
}

static bool likely_day_first(const struct column_survey *survey)
{
    const struct way *ways = survey->as_moment;
    if (ways[0].only != ways[1].only)
        return ways[1].only > ways[0].only;
    return fabs(ways[1].last - ways[1].first) < fabs(ways[0].last - ways[0].first);
}

const struct way *survey_likely_way(const struct column_survey *survey)
{
    if (survey->moments > survey->numbers)
        return &survey->as_moment[likely_day_first(survey)];

    const struct way *ways = survey->as_number;
    if (ways[0].only != ways[1].only)
        return &ways[ways[1].only > ways[0].only];
    return &ways[ways[1].falls < ways[0].falls];
}

int survey_conclude(const struct column_survey *survey, char known_mark, char delimiter,
                    struct column *column)
{
    const struct way *way = survey_likely_way(survey);

    column->moments = survey->moments > survey->numbers;
    if (column->moments) {
        column->whole_days = !survey->times_of_day;
        column->day_first = likely_day_first(survey);
        /* A log with times of day does not skip a month at midnight. Bare dates might. */
        if (survey->ambiguous_line && !way->only && !survey->times_of_day)
            return error_set("line %ld: '%s' in %s could have the day or the month first; write "
                             "dates as 2026-01-31, or count rows with --x none",
                             survey->ambiguous_line, survey->ambiguous, column->name);
    } else {
        if (conclude_numbers(survey, known_mark, delimiter, column) < 0)
            return -1;
        way = &survey->as_number[column->mark == ','];
    }
    if (survey->sizes && name_size_unit(column->name))
        column->bare_unit = size_suffix_scale(name_size_unit(column->name));
    column->decimals = way->decimals;
    column->largest = way->largest;
    column->descending = way->falls > way->rises;
    return 0;
}
