#include "support/units.h"

#include "support/error.h"
#include "support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double LARGEST = 4e18; /* leaves room in an int64_t */

static struct formatted format_grouped(double number)
{
    struct formatted out = {""};
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(number));
    size_t at = 0;

    if (number < 0)
        out.text[at++] = '-';
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            out.text[at++] = ',';
        out.text[at++] = digits[i];
    }
    return out;
}

struct formatted format_number(double number)
{
    struct formatted out;
    double size = fabs(number);

    if (!(size < 1e19) || (size > 0 && size < 1e-9)) {
        snprintf(out.text, sizeof out.text, "%.2g", number);
        return out;
    }
    if (size >= 99.95 || size == 0)
        return format_grouped(number);

    int decimals = size >= 1 ? 1 : 1 - (int)floor(log10(size));
    int length = snprintf(out.text, sizeof out.text, "%.*f", decimals, number);
    while (out.text[length - 1] == '0')
        out.text[--length] = '\0';
    if (out.text[length - 1] == '.')
        out.text[length - 1] = '\0';
    return out;
}

static struct formatted format_with_unit(double number, const char *unit)
{
    struct formatted out;
    snprintf(out.text, sizeof out.text, "%.40s %s", format_number(number).text, unit);
    return out;
}

struct formatted format_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;

    for (; fabs(bytes) >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return format_with_unit(bytes, units[unit]);
}

struct formatted format_duration(double seconds)
{
    if (seconds >= 7200)
        return format_with_unit(seconds / 3600, "h");
    if (seconds >= 120)
        return format_with_unit(seconds / 60, "min");
    if (seconds >= 0.9995 || seconds == 0)
        return format_with_unit(seconds, "s");
    if (seconds >= 0.9995e-3)
        return format_with_unit(seconds * 1e3, "ms");
    if (seconds >= 0.9995e-6)
        return format_with_unit(seconds * 1e6, "us");
    return format_with_unit(seconds * 1e9, "ns");
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* A comma counts only before exactly three digits: "1,5" could be a decimal, so it is refused. */
static bool is_group_separator(const char *text)
{
    return (*text == ',' || *text == '_') && strspn(text + 1, "0123456789") == 3;
}

/* Reads a decimal number and the word after it, and moves past both. */
static bool scan_quantity(const char **text, double *number, char word[static 16])
{
    const char *at = skip_spaces(*text);
    char plain[64], *end;
    size_t length = 0;

    for (; length + 3 < sizeof plain; at++) {
        if (length > 0 && plain[0] != '0' && is_group_separator(at))
            continue;
        if (length > 0 && tolower((unsigned char)*at) == 'e' &&
            isdigit((unsigned char)at[1 + (at[1] == '+' || at[1] == '-')]))
            plain[length++] = *at++;
        else if (!isdigit((unsigned char)*at) && *at != '.')
            break;
        plain[length++] = *at;
    }
    plain[length] = '\0';
    *number = strtod(plain, &end);
    if (length == 0 || *end)
        return false;

    at = skip_spaces(at);
    for (length = 0; isalpha((unsigned char)*at) && length < 15; at++)
        word[length++] = *at;
    word[length] = '\0';
    *text = skip_spaces(at);
    return true;
}

double size_suffix_scale(const char *suffix)
{
    static const char prefixes[] = "kmgtp";

    if (!*suffix || !strcasecmp(suffix, "b") || !strcasecmp(suffix, "byte") ||
        !strcasecmp(suffix, "bytes"))
        return 1;

    const char *prefix = strchr(prefixes, tolower((unsigned char)*suffix)), *rest = suffix + 1;
    if (!prefix)
        return 0;
    double power = (double)(prefix - prefixes + 1);
    if (!*rest || !strcasecmp(rest, "i") || !strcasecmp(rest, "ib"))
        return pow(1024, power);
    return strcasecmp(rest, "b") == 0 ? pow(1000, power) : 0;
}

int parse_size(const char *text, int64_t *bytes)
{
    const char *rest = text;
    char suffix[16];
    double number;

    if (!scan_quantity(&rest, &number, suffix) || *rest || size_suffix_scale(suffix) == 0)
        return error_set("'%s' is not a size; write it like 4096, 64MiB or 1.5G", text);
    number *= size_suffix_scale(suffix);
    if (number > LARGEST)
        return error_set("'%s' is too large", text);
    *bytes = llround(number);
    return 0;
}

int parse_count(const char *text, int64_t *count)
{
    const char *rest = text;
    char word[16];
    double number;

    if (!scan_quantity(&rest, &number, word) || *rest || *word || number != floor(number))
        return error_set("'%s' is not a count; write it like 16384 or 1e6", text);
    if (number > LARGEST)
        return error_set("'%s' is too large", text);
    *count = (int64_t)number;
    return 0;
}

static double duration_unit_scale(const char *word)
{
    static const struct {
        const char *names[5];
        double seconds;
    } units[] = {
        {{"us", "usec"}, 1e-6},
        {{"ms", "msec"}, 1e-3},
        {{"s", "sec", "secs", "second", "seconds"}, 1},
        {{"m", "min", "mins", "minute", "minutes"}, 60},
        {{"h", "hr", "hrs", "hour", "hours"}, 3600},
        {{"d", "day", "days"}, 86400},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < COUNT_OF(units[i].names) && units[i].names[j]; j++)
            if (strcasecmp(word, units[i].names[j]) == 0)
                return units[i].seconds;
    return 0;
}

/* Plain seconds, M:SS or H:MM:SS, as batch systems write them. */
static bool scan_clock(const char *text, double *seconds)
{
    char word[16];
    double part;

    *seconds = 0;
    for (int parts = 0; parts < 3 && scan_quantity(&text, &part, word) && !*word; parts++) {
        *seconds = *seconds * 60 + part;
        if (*text != ':')
            return !*text;
        text++;
    }
    return false;
}

static bool scan_unit_terms(const char *text, double *seconds)
{
    char word[16];
    double part;

    *seconds = 0;
    while (scan_quantity(&text, &part, word) && duration_unit_scale(word) > 0) {
        *seconds += part * duration_unit_scale(word);
        if (!*text)
            return true;
    }
    return false;
}

int parse_duration(const char *text, double *seconds)
{
    double total;

    if (!scan_clock(text, &total) && !scan_unit_terms(text, &total))
        return error_set("'%s' is not a duration; write it like 30s, 250ms or 1m30s", text);
    if (total > 1e9)
        return error_set("'%s' is too long", text);
    *seconds = total;
    return 0;
}
