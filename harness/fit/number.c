#include "fit/number.h"

#include "support/memory.h"
#include "support/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 80 };

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (isdigit((unsigned char)text[count]))
        count++;
    return count;
}

/* Copies the whole part's digits to `*plain`. Indian grouping has twos before its last three. */
static const char *scan_whole(const char *text, char mark, char **plain, bool *grouped)
{
    size_t digits = count_digits(text);
    char separator = text[digits];
    bool may_group = digits >= 1 && digits <= 3 && *text != '0' && separator && separator != mark &&
                     strchr(".,'_ ", separator);

    *plain = mempcpy(*plain, text, digits);
    text += digits;
    while (may_group && *text == separator && count_digits(text + 1) > 0) {
        digits = count_digits(text + 1);
        if (digits != 3 && !(digits == 2 && separator == ',' && text[3] == ','))
            return NULL;
        *plain = mempcpy(*plain, text + 1, digits);
        text += 1 + digits;
        *grouped = true;
    }
    return *grouped && digits != 3 ? NULL : text;
}

static const char *scan_fraction(const char *text, char **plain, struct number *number)
{
    size_t digits = count_digits(text), needed = digits;
    while (needed > 0 && text[needed - 1] == '0')
        needed--;
    number->decimals = (int)needed;
    number->padded = needed < digits;
    *(*plain)++ = '.';
    *plain = mempcpy(*plain, text, digits);
    return text + digits;
}

/* Fortran writes D for E. */
static const char *scan_exponent(const char *text, char **plain, struct number *number)
{
    if (!*text || !strchr("eEdD", *text))
        return text;
    size_t sign = text[1] == '+' || text[1] == '-', digits = count_digits(text + 1 + sign);
    if (digits == 0 || digits > 3)
        return text;

    int decimals = number->decimals - (int)strtol(text + 1, NULL, 10);
    number->decimals = decimals > 0 ? decimals : 0;
    *(*plain)++ = 'e';
    *plain = mempcpy(*plain, text + 1, sign + digits);
    return text + 1 + sign + digits;
}

bool number_parse(const char *text, char mark, struct number *number)
{
    char plain[LONGEST_NUMBER + 2], *end = plain;
    bool grouped = false;

    if (strlen(text) > LONGEST_NUMBER)
        return false;
    *number = (struct number){0};
    if (*text == '-' || *text == '+')
        *end++ = *text++;
    if (!isdigit((unsigned char)text[*text == mark]))
        return false;

    text = scan_whole(text, mark, &end, &grouped);
    if (!text)
        return false;
    number->bare = !grouped && *text != mark;
    if (*text == mark && (mark == '.' || isdigit((unsigned char)text[1])))
        text = scan_fraction(text + 1, &end, number);
    text = scan_exponent(text, &end, number);
    *end = '\0';
    number->value = strtod(plain, NULL);

    text += strspn(text, " ");
    if (*text && strcmp(text, "%") != 0) {
        number->unit = size_suffix_scale(text);
        if (number->unit == 0)
            return false;
        number->value *= number->unit;
    }
    return isfinite(number->value);
}

bool is_number(const char *text)
{
    struct number number;
    return number_parse(text, '.', &number) || number_parse(text, ',', &number);
}

bool is_missing(const char *text)
{
    static const char *const words[] = {"",     "-",    "--",    ".",       "?",      "na",   "n/a",
                                        "#n/a", "n.a.", "nan",   "-nan",    "null",   "none", "nil",
                                        "<na>", "\\n",  "[n/a]", "missing", "unknown"};

    if (isdigit((unsigned char)*text))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}
