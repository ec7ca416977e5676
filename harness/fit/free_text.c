#include "fit/free_text.h"

#include "fit/number.h"
#include "fit/time_value.h"
#include "support/buffer.h"
#include "support/units.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"

enum { LONGEST_LABEL = 40, LINES_TRIED = 64, MOST_NUMBERS = 32 };

static bool is_letter(char character)
{
    return isalpha((unsigned char)character) || character == '_';
}

/* The last word, unless those before it change its sense, as in "Free memory". */
static const char *label_start(const char *line, const char *end)
{
    const char *word = end, *phrase;

    while (word > line && end - word < LONGEST_LABEL && is_letter(word[-1]))
        word--;
    for (phrase = word; phrase > line && end - phrase < LONGEST_LABEL; phrase--)
        if (!is_letter(phrase[-1]) && phrase[-1] != ' ')
            break;
    phrase += strspn(phrase, " ");
    if (phrase >= word)
        return word;

    const char *all = pool_printf("%.*s", (int)(end - phrase), phrase);
    return name_may_be_free(all) && name_meaning(all) != name_meaning(all + (word - phrase))
               ? phrase
               : word;
}

const char *free_text_label(const char *line, const char *number)
{
    while (number > line && !isalnum((unsigned char)number[-1]))
        number--;

    const char *start = label_start(line, number);
    return pool_printf("%.*s", (int)(number - start), start);
}

size_t free_text_unit(const char *after_number, const char **unit)
{
    char word[sizeof "kilobytes"] = "";
    size_t length = 0;

    *unit = after_number + strspn(after_number, " ");
    for (; is_letter((*unit)[length]); length++)
        if (length + 1 < sizeof word)
            word[length] = (*unit)[length];
    return length > 0 && length < sizeof word && size_suffix_scale(word) > 0 ? length : 0;
}

/* ---- Telling ---- */

/* The meaning of the nearest word before a field. */
static enum meaning meaning_before(const struct fields *row, size_t k)
{
    while (k > 0 && !strpbrk(row->items[k - 1], DIGITS) && !is_letter(*row->items[k - 1]))
        k--;
    return k > 0 ? name_meaning(row->items[k - 1]) : MEANS_NOTHING;
}

static bool follows_words_for_free(const struct fields *row, size_t k)
{
    const char *before = "";

    for (size_t i = k > LONGEST_LABEL ? k - LONGEST_LABEL : 0; i < k; i++)
        before = pool_printf("%s %s", before, row->items[i]);
    return name_may_be_free(free_text_label(before, strchr(before, '\0')));
}

static bool is_word(const char *text)
{
    return is_letter(*text) && !is_missing(text);
}

/* "MEM 12.5" on every row, under a first line that is no header at all. */
static bool is_tagged(const struct layout *layout, const struct column *columns,
                      const struct fields *rows)
{
    for (size_t k = 0; k < layout->columns; k++)
        if (columns[k].meaning == MEANS_AMOUNT)
            return false;
    return is_word(rows[0].items[0]) && strcmp(rows[0].items[0], rows[1].items[0]) == 0 &&
           name_meaning(rows[0].items[0]) == MEANS_AMOUNT;
}

static const char *doubt_about(const struct layout *layout, const struct column *columns,
                               const struct fields *rows)
{
    size_t words = 0, series = 0, unlabelled = 0;
    bool has_x = false, skips_steps = false, has_free = false;

    if (layout->names.count > 0)
        return is_tagged(layout, columns, rows) ? "the line above it does not name its numbers"
                                                : NULL;
    for (size_t k = 0; k < layout->columns; k++) {
        const enum meaning label = meaning_before(&rows[0], k);

        words += is_word(rows[0].items[k]);
        has_x |= columns[k].role == ROLE_X;
        series += columns[k].role == ROLE_SERIES;
        unlabelled += columns[k].role == ROLE_SERIES && label != MEANS_AMOUNT;
        has_free |= columns[k].role == ROLE_SERIES && follows_words_for_free(&rows[0], k);
        skips_steps |= label == MEANS_ITERATION && !is_number(rows[0].items[k]) &&
                       strtod(rows[1].items[k], NULL) - strtod(rows[0].items[k], NULL) > 1;
    }
    if (words > 0 && series > 1 && unlabelled > 0)
        return "nothing says which of its numbers are memory";
    if (has_free)
        return "its number may be of free memory";
    return skips_steps && !has_x ? "its count of steps is no column" : NULL;
}

int free_text_check(const struct preview *preview, const struct layout *layout,
                    const struct column *columns)
{
    struct fields rows[2] = {0};
    size_t found = 0;

    if (layout->splitter.delimiter != ' ' || layout->splitter.keyed)
        return 0;
    for (size_t i = layout->first_row; i < preview->count && found < COUNT_OF(rows); i++)
        found += layout_split_row(layout, preview->lines[i].text, &rows[found]) &&
                 rows[found].count == layout->columns;

    const char *doubt = found == COUNT_OF(rows) ? doubt_about(layout, columns, rows) : NULL;
    fields_free(&rows[0]);
    fields_free(&rows[1]);
    return doubt ? error_set("line %ld is text rather than a row of a table, and %s",
                             preview->lines[layout->first_row].number, doubt)
                 : 0;
}

/* ---- Suggesting ---- */

struct found_number {
    const char *start, *end;
    const char *label; /* where the last word before it starts */
    enum meaning meaning;
};

static size_t find_numbers(const char *line, struct found_number numbers[static MOST_NUMBERS])
{
    const char *label = line;
    enum meaning meaning = MEANS_NOTHING;
    size_t count = 0;

    for (const char *at = line; count < MOST_NUMBERS && (at = strpbrk(at, DIGITS));) {
        const char *word = free_text_label(line, at), *end = at + strspn(at, DIGITS ".");

        if (*word && size_suffix_scale(word) == 0) {
            for (label = at; !is_letter(label[-1]);)
                label--;
            label = label_start(line, label);
            meaning = name_meaning(word);
        }
        numbers[count++] = (struct found_number){at, end, label, meaning};
        at = end;
    }
    return count;
}

/* The text as a pattern, in which any number and any run of blanks stands for its like. */
static const char *pattern_of(const char *start, const char *end)
{
    struct buffer pattern;
    FILE *stream = buffer_open(&pattern);

    for (const char *at = start; at < end;) {
        const size_t digits = isdigit((unsigned char)*at) ? strspn(at, DIGITS ".") : 0;
        const size_t blanks = strspn(at, " \t");

        if (digits || blanks)
            fputs(digits ? "[0-9.]+" : "\\s+", stream);
        else if (is_letter(*at) || strchr("=:,;-/%", *at))
            fputc(*at, stream);
        else
            fputc('.', stream);
        at += digits + blanks ? digits + blanks : 1;
    }
    return pool_keep(buffer_close(&pattern));
}

/* The last line with the same words, or NULL. */
static const char *last_like(const struct preview *preview, size_t first, const char *words)
{
    const size_t start =
        preview->count > first + LINES_TRIED ? preview->count - LINES_TRIED : first + 1;

    for (size_t i = preview->count; i-- > start;) {
        const char *line = preview->lines[i].text;
        if (strcmp(pattern_of(line, strchr(line, '\0')), words) == 0)
            return line;
    }
    return NULL;
}

/* For the first amount that has risen from one line to the other, or else for the first; or else
 * for free memory. */
static const char *suggestion_for(const char *first, const char *last)
{
    struct found_number before[MOST_NUMBERS], after[MOST_NUMBERS];
    const size_t count = find_numbers(first, before), later_count = find_numbers(last, after);
    const struct found_number *value = NULL, *x = NULL;

    for (size_t i = count; count == later_count && i-- > 0;)
        if (before[i].meaning == MEANS_AMOUNT &&
            !could_be_unix_time(strtod(before[i].start, NULL)) &&
            (!value || strtod(after[i].start, NULL) > strtod(before[i].start, NULL) ||
             strtod(after[value - before].start, NULL) <= strtod(value->start, NULL)))
            value = &before[i];
    for (size_t i = 0; !value && i < count; i++)
        if (before[i].meaning == MEANS_FREE || before[i].meaning == MEANS_USED_OR_FREE)
            value = &before[i];
    if (!value)
        return NULL;
    for (const struct found_number *number = value; number-- > before;)
        x = number->meaning == MEANS_ITERATION ? number : x;

    const char *own =
        pool_printf("%s([0-9.]+)", pattern_of(x ? x->end : value->label, value->start));
    if (x)
        return pool_printf("'%s([0-9.]+)%s'", pattern_of(x->label, x->start), own);
    if (value + 1 < before + count && could_be_unix_time(strtod(value[1].start, NULL)))
        return pool_printf("'%s%s([0-9.]+)' --x 2", own, pattern_of(value->end, value[1].start));
    return pool_printf("'%s'", own);
}

int free_text_suggest_match(const struct preview *preview)
{
    for (size_t i = 0; i < preview->count && i < LINES_TRIED; i++) {
        const char *line = preview->lines[i].text;
        const char *last = last_like(preview, i, pattern_of(line, strchr(line, '\0')));
        const char *suggestion = last ? suggestion_for(line, last) : NULL;

        if (suggestion)
            return error_set("%s; pick the samples out with --match %s", error_message(),
                             suggestion);
    }
    return -1;
}
