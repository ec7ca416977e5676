#include "support/units.h"

#include "support/error.h"
#include "support/memory.h"
#include "support/text.h"
#include "support/text_file.h"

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

struct formatted format_limit(uint64_t bytes)
{
    if (bytes > 0 && bytes % (1 << 30) == 0)
        return format_with_unit((double)(bytes >> 30), "GiB");
    return bytes % (1 << 20) ? format_bytes((double)bytes)
                             : format_with_unit((double)(bytes >> 20), "MiB");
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

#define DIGITS "0123456789"

enum { WORD_SIZE = 16, DAY = 86400 };

/* Also the no-break spaces that a word processor puts before a unit. */
static const char *skip_spaces(const char *text)
{
    for (;;) {
        const size_t length = isspace((unsigned char)*text) ? 1 : text_lookalike(text, ' ');
        if (length == 0)
            return text;
        text += length;
    }
}

/* Whether a number starts with a group of thousands, as in 16,384, and this mark after it. */
static bool starts_grouped(const char *number, const char *marks)
{
    const size_t leading = strspn(number, DIGITS);

    return leading >= 1 && leading <= 3 && *number != '0' && number[leading] &&
           strchr(marks, number[leading]) && strspn(number + leading + 1, DIGITS) == 3;
}

/* Moves past a decimal number. A comma that could be a decimal mark, as in 1,5, ends it. */
static bool scan_number(const char **text, double *number)
{
    const char *at = *text + (**text == '+');
    bool grouped = starts_grouped(at, ",_");
    char plain[64], *end;
    size_t length = 0;

    for (; length + 3 < sizeof plain; at++) {
        grouped &= *at != '.';
        if (grouped && (*at == ',' || *at == '_') && strspn(at + 1, DIGITS) == 3)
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
    *text = at;
    return length > 0 && !*end && !isdigit((unsigned char)*at);
}

/* Reads a number and the word after it, and moves past both. Either micro sign becomes a u. */
static bool scan_quantity(const char **text, double *number, char word[static WORD_SIZE])
{
    const char *at = skip_spaces(*text);
    size_t length = 0;

    if (!scan_number(&at, number))
        return false;
    at = skip_spaces(at);
    if (text_starts_with(at, "\xc2\xb5") || text_starts_with(at, "\xce\xbc")) {
        word[length++] = 'u';
        at += strlen("\xc2\xb5");
    }
    while (isalpha((unsigned char)*at) && length + 1 < WORD_SIZE)
        word[length++] = *at++;
    word[length] = '\0';
    *text = skip_spaces(at);
    return true;
}

/* Bytes and counts are whole, so whoever writes 10.000 means ten thousand, or has mistyped. */
static int check_not_grouped_by_points(const char *text)
{
    const char *number = skip_spaces(text);

    if (starts_grouped(number, ".") && !*skip_spaces(number + strspn(number, DIGITS ".")))
        return error_set("'%s' is ambiguous; write it without the point", text);
    return 0;
}

/* Whether the word is this one, in any case, or its plural. */
static bool is_unit_word(const char *word, const char *singular)
{
    const size_t length = strlen(singular);

    return strncasecmp(word, singular, length) == 0 &&
           (!word[length] || strcasecmp(word + length, "s") == 0);
}

double round_measured(double number)
{
    char digits[32];

    if (!(fabs(number) < 1e7))
        return nearbyint(number);
    snprintf(digits, sizeof digits, "%.7g", number);
    return strtod(digits, NULL);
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

/* A suffix, or a unit that is spelt out. */
static double size_word_scale(const char *word)
{
    static const char *const words[][3] = {
        {"kilobyte", "kbyte", "kibibyte"},
        {"megabyte", "mbyte", "mebibyte"},
        {"gigabyte", "gbyte", "gibibyte"},
        {"terabyte", "tbyte", "tebibyte"},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_unit_word(word, words[i][0]) || is_unit_word(word, words[i][1]))
            return pow(1000, (double)i + 1);
        if (is_unit_word(word, words[i][2]))
            return pow(1024, (double)i + 1);
    }
    return size_suffix_scale(word);
}

int parse_size(const char *text, int64_t *bytes)
{
    const char *rest = text;
    char unit[WORD_SIZE];
    double number;

    if (check_not_grouped_by_points(text) != 0)
        return -1;
    if (!scan_quantity(&rest, &number, unit) || *rest || size_word_scale(unit) == 0)
        return error_set("'%s' is not a size; write it like 4096, 64MiB or 1.5G", text);
    number *= size_word_scale(unit);
    if (number > LARGEST)
        return error_set("'%s' is too large", text);
    *bytes = llround(number);
    return 0;
}

int parse_count(const char *text, int64_t *count)
{
    const char *rest = text;
    char word[WORD_SIZE];
    double number;

    if (check_not_grouped_by_points(text) != 0)
        return -1;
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
        const char *symbol, *words[2];
        double seconds;
    } units[] = {
        {"us", {"usec", "microsecond"}, 1e-6}, {"ms", {"msec", "millisecond"}, 1e-3},
        {"s", {"sec", "second"}, 1},           {"m", {"min", "minute"}, 60},
        {"h", {"hr", "hour"}, 3600},           {"d", {"day", "day"}, DAY},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(word, units[i].symbol) == 0 || is_unit_word(word, units[i].words[0]) ||
            is_unit_word(word, units[i].words[1]))
            return units[i].seconds;
    return 0;
}

/* As batch systems write them: plain seconds, M:SS, H:MM:SS, or D-H[:MM[:SS]]. */
static bool scan_clock(const char *text, double *seconds)
{
    const size_t digits = strspn(text, DIGITS);
    const bool has_days = digits > 0 && text[digits] == '-';
    const double days = has_days ? strtod(text, NULL) : 0;
    char word[WORD_SIZE];
    double part, clock = 0;

    text += has_days ? digits + 1 : 0;
    for (int parts = 1; parts <= 3 && scan_quantity(&text, &part, word) && !*word; parts++) {
        clock = clock * 60 + part;
        if (*text != ':') {
            *seconds = has_days ? days * DAY + clock * pow(60, 3 - parts) : clock;
            return !*text;
        }
        text++;
    }
    return false;
}

static bool scan_unit_terms(const char *text, double *seconds)
{
    char word[WORD_SIZE];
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
