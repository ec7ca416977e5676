#include "fit/time_value.h"

#include "support/memory.h"
#include "support/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const double HOUR = 3600, DAY = 86400;

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static const char *scan_date(const char *text, bool day_first, struct tm *date)
{
    /* A year of two digits comes last, after the forms that would read it as one of four. */
    const char *const formats[] = {
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        day_first ? "%d/%m/%Y" : "%m/%d/%Y",
        day_first ? "%d-%m-%Y" : "%m-%d-%Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%d/%b/%Y",
        "%b %d, %Y",
        "%a, %d %b %Y",
        "%a %d %b %Y",
        "%b %d %Y",
        day_first ? "%d/%m/%y" : "%m/%d/%y",
        "%d.%m.%y",
        "%d-%b-%y",
        "%a %b %d",
        "%b %d",
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *date = (struct tm){.tm_year = 100}; /* a leap year, for dates that name none */
        const char *rest = strptime(text, formats[i], date);
        if (rest && date->tm_year >= 0 && (!*rest || strchr(" Tt_,", *rest)))
            return rest + strspn(rest, " Tt_,");
    }
    return NULL;
}

/* H:MM:SS.fff, or with two parts, H:MM after a date and M:SS otherwise. */
static const char *scan_clock(const char *text, bool after_date, double *seconds)
{
    int parts = 0;
    char *end;

    for (*seconds = 0;; text = end + 1) {
        if (!isdigit((unsigned char)*text))
            return NULL;
        *seconds = *seconds * 60 + (double)strtol(text, &end, 10);
        if (++parts == 3 || *end != ':')
            break;
    }
    if (parts == 1)
        return NULL;

    text = end;
    if (*text == '.' || *text == ',') {
        double weight = 1;
        while (isdigit((unsigned char)*++text)) {
            weight /= 10;
            *seconds += weight * (*text - '0');
        }
    }

    const char *word = skip_spaces(text);
    bool morning = strncasecmp(word, "am", 2) == 0, afternoon = strncasecmp(word, "pm", 2) == 0;
    if (parts == 2 && (after_date || morning || afternoon))
        *seconds *= 60;
    if (!morning && !afternoon)
        return text;
    *seconds += 12 * HOUR * (afternoon - (*seconds >= 12 * HOUR));
    return word + 2;
}

/* An offset counts. A name does not, since names are not unique. */
static const char *scan_zone(const char *text, double *seconds)
{
    struct tm zone = {0};

    for (text = skip_spaces(text); isalpha((unsigned char)*text);)
        text++;
    const char *rest = *text == '+' || *text == '-' ? strptime(text, "%z", &zone) : NULL;
    *seconds -= (double)zone.tm_gmtoff;
    return skip_spaces(rest ? rest : text);
}

static bool parse_dated(const char *text, bool day_first, struct time_value *when)
{
    struct tm date;
    double time = 0;

    text = scan_date(text, day_first, &date);
    if (!text)
        return false;
    *when = (struct time_value){.has_date = true, .has_time = *text};
    if (*text) {
        text = scan_clock(text, true, &time);
        if (!text)
            return false;
        text = scan_zone(text, &time);
        if (*text) /* date(1) puts the year last */
            text = strptime(text, "%Y", &date);
    }
    when->seconds = (double)timegm(&date) + time;
    return text && !*text;
}

bool time_value_parse(const char *text, bool day_first, struct time_value *when)
{
    if (!strpbrk(text, "0123456789"))
        return false;
    if (parse_dated(text, day_first, when))
        return true;

    /* Slurm and ps put days first: 2-03:00:00. */
    size_t digits = strspn(text, "0123456789");
    bool has_days = digits > 0 && text[digits] == '-';
    *when = (struct time_value){.has_time = true};
    const char *rest = scan_clock(has_days ? text + digits + 1 : text, has_days, &when->seconds);
    if (rest) {
        when->seconds += has_days ? DAY * strtod(text, NULL) : 0;
        return !*rest;
    }
    return isalpha((unsigned char)text[strlen(text) - 1]) &&
           parse_duration(text, &when->seconds) == 0;
}

bool is_time(const char *text)
{
    struct time_value when;
    return time_value_parse(text, true, &when) || time_value_parse(text, false, &when);
}
