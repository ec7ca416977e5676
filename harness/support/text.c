#include "support/text.h"

#include "support/memory.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void string_list_take(struct string_list *list, char *text)
{
    if (list->count == 0)
        list->items = array_extend(list->items, 0, sizeof *list->items);
    list->items[list->count++] = text;
    list->items = array_extend(list->items, list->count, sizeof *list->items);
}

void string_list_add(struct string_list *list, const char *text)
{
    string_list_take(list, xstrdup(text));
}

void string_list_add_all(struct string_list *list, const struct string_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        string_list_add(list, more->items[i]);
}

bool string_list_contains(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

char *string_list_join(const struct string_list *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);

    char *joined = xcalloc(size, 1), *end = joined;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return joined;
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){0};
}

struct string_list text_lines(const char *text)
{
    struct string_list lines = {0};

    while (*text) {
        const size_t length = strcspn(text, "\n");
        string_list_take(&lines, xstrndup(text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *text_replace_all(const char *text, const char *pattern, const char *replacement)
{
    struct string_list pieces = {0};

    for (const char *found; (found = strstr(text, pattern)); text = found + strlen(pattern))
        string_list_take(&pieces, xstrndup(text, (size_t)(found - text)));
    string_list_add(&pieces, text);

    char *replaced = string_list_join(&pieces, replacement);
    string_list_free(&pieces);
    return replaced;
}

char *text_lower_case(const char *text)
{
    char *lower = xstrdup(text);

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

/* The length of the UTF-8 sequence here, or 0 if it is malformed or a control character. */
static size_t printable_length(const unsigned char *text)
{
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};

    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    if (*text < 0xc0 || *text > 0xf4)
        return 0;

    size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

char *text_printable(const char *text)
{
    char *printable = xcalloc(strlen(text) + 1, sizeof "\\xNN"), *end = printable;

    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length)
            end = mempcpy(end, text, length);
        else
            end += sprintf(end, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return xreallocarray(printable, (size_t)(end - printable) + 1, 1);
}

enum { LONGEST_WORD = 63 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                smaller(cost[i - 1][j - 1] + differ, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

bool text_is_typo_of(const char *word, const char *right)
{
    return strlen(right) < LONGEST_WORD && edit_distance(word, right) <= 1;
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t limit = strlen(word) / 3 + 2;

    for (size_t i = 0; i < count; i++) {
        bool abbreviates = strlen(word) >= 3 && text_starts_with(candidates[i], word);
        size_t distance = abbreviates ? 1 : edit_distance(word, candidates[i]);
        if (distance < limit) {
            limit = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
