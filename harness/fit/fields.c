#include "fit/fields.h"

#include "fit/number.h"
#include "fit/time_value.h"
#include "support/memory.h"
#include "support/text.h"
#include "support/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_JOINED = 1024 }; /* a field is read again for each word that might join it */

static const char BLANKS[] = " \t";

/* Copies a field, and returns where it ends in the line. */
static const char *copy_field(const char *line, char delimiter, char **out)
{
    char *start = *out, *end = start;

    while (isblank((unsigned char)*line) && *line != delimiter)
        line++;
    line += text_starts_with(line, "=\""); /* how a spreadsheet is told to leave a cell alone */
    if (*line == '"') {
        for (line++; *line && (*line != '"' || *++line == '"'); line++)
            *end++ = *line;
    } else if (*line == '\'') {
        line++;
    }
    for (; *line && *line != delimiter && !(delimiter == ' ' && *line == '\t'); line++)
        *end++ = *line;
    while (end > start && (isblank((unsigned char)end[-1]) || end[-1] == '\''))
        end--;
    *end = '\0';

    size_t indent = strspn(start, BLANKS);
    memmove(start, start + indent, (size_t)(end - start) + 1 - indent);
    *out = end + 1 - indent;
    return line;
}

/* A log's prefix may share a field with the first key, as in "[mem] step=1, rss=12". */
static char *find_key(char *text, char delimiter)
{
    char *sign = strchr(text, '='), *key = sign;

    while (key && key > text && !isblank((unsigned char)key[-1]))
        key--;
    if (key == sign || isblank((unsigned char)sign[1]))
        return NULL;
    return key == text || delimiter ? key : NULL;
}

static void add_field(struct fields *fields, char *text, const struct splitter *splitter)
{
    char *key = splitter->keyed ? find_key(text, splitter->delimiter) : NULL;

    if (key) {
        text = strchr(key, '=');
        *text++ = '\0';
    }
    fields->keys[fields->count] = key ? key : "";
    fields->items[fields->count++] = text;
}

/* "1.5 G", "2026-01-31 12:00:00 PM" and "RSS (kB)" are one field each, though spaces separate. */
static bool belongs_to(const char *word, const char *previous)
{
    if (isdigit((unsigned char)*word))
        return strchr(word, ':') && !strchr(previous, ':') && is_time(previous) &&
               !is_number(previous);
    if (*word == '(' || *word == '[')
        return isalpha((unsigned char)*previous) && !is_missing(word);
    if (strcasecmp(word, "am") == 0 || strcasecmp(word, "pm") == 0)
        return strchr(previous, ':');
    return *word && size_suffix_scale(word) > 0 && is_number(previous) &&
           isdigit((unsigned char)previous[strlen(previous) - 1]);
}

static void split_at_blanks(struct fields *fields, const char *line,
                            const struct splitter *splitter, char *out)
{
    while (*(line += strspn(line, BLANKS))) {
        char *word = out;
        line = copy_field(line, ' ', &out);
        const char *previous = fields->count > 0 ? fields->items[fields->count - 1] : NULL;
        if (previous && word - previous < LONGEST_JOINED && belongs_to(word, previous))
            word[-1] = ' ';
        else
            add_field(fields, word, splitter);
    }
}

/* A field that overflows its column runs on to the next blank. */
static void split_at_rule(struct fields *fields, char *line, const struct splitter *splitter,
                          char *out)
{
    size_t length = strlen(line), start = 0;

    for (size_t i = 0; i < splitter->ruled_columns && start < length; i++) {
        size_t end = splitter->ends[i] > start ? splitter->ends[i] : start;
        end = end < length && i + 1 < splitter->ruled_columns ? end : length;
        end += strcspn(line + end, BLANKS);
        line[end] = '\0';
        char *text = out;
        copy_field(line + start, '\0', &out);
        add_field(fields, text, splitter);
        start = end + 1;
    }
}

/* One that follows the fields: " # ", after the last quote. */
static void cut_off_comment(char *line)
{
    char *quote = strrchr(line, '"');

    for (char *hash = quote ? quote : line; (hash = strstr(hash, " #")); hash++)
        if (isblank((unsigned char)hash[2]))
            hash[1] = '\0';
}

void fields_split(struct fields *fields, const char *line, const struct splitter *splitter)
{
    size_t size = strlen(line) + 1;
    if (size > fields->capacity) {
        fields->capacity = 2 * size;
        fields->storage = xreallocarray(fields->storage, fields->capacity, 2);
        fields->items = xreallocarray(fields->items, fields->capacity, sizeof *fields->items);
        fields->keys = xreallocarray(fields->keys, fields->capacity, sizeof *fields->keys);
    }

    char *copy = memcpy(fields->storage + fields->capacity, line, size), *out = fields->storage;
    cut_off_comment(copy);

    fields->count = 0;
    if (splitter->ruled_columns > 0) {
        split_at_rule(fields, copy, splitter, out);
    } else if (splitter->delimiter == ' ') {
        split_at_blanks(fields, copy, splitter, out);
    } else {
        line = copy;
        do {
            char *text = out;
            line = copy_field(line, splitter->delimiter, &out);
            add_field(fields, text, splitter);
        } while (*line++);
    }
}

void fields_free(struct fields *fields)
{
    free(fields->items);
    free(fields->keys);
    free(fields->storage);
    *fields = (struct fields){0};
}

const char *fields_get(const struct fields *fields, size_t index)
{
    return index < fields->count ? fields->items[index] : "";
}

size_t fields_used(const struct fields *fields)
{
    size_t count = fields->count;
    while (count > 0 && !*fields->items[count - 1])
        count--;
    return count;
}

bool line_is_blank(const char *line)
{
    return !line[strspn(line, " \t\f,;|\"-=+:_")];
}

const char *line_comment(const char *line)
{
    line += strspn(line, " \t\"");
    if ((*line == '#' && strncasecmp(line, "#N/A", 4) != 0) || text_starts_with(line, "//") ||
        text_starts_with(line, "% ") || text_starts_with(line, "! "))
        return line + strspn(line, "#/%! \t");
    return NULL;
}

bool splitter_from_rule(struct splitter *splitter, const char *line)
{
    struct splitter ruled = {.delimiter = ' '};
    const char *at = line + strspn(line, " ");

    while (*at == '-' && ruled.ruled_columns < MOST_RULED_COLUMNS) {
        at += strspn(at, "-");
        ruled.ends[ruled.ruled_columns++] = (size_t)(at - line);
        at += strspn(at, " ");
    }
    if (*at || ruled.ruled_columns < 2)
        return false;
    *splitter = ruled;
    return true;
}
