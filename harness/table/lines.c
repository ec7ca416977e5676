#include "table/lines.h"

#include "support/memory.h"
#include "support/text.h"
#include "support/text_file.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 14, LONGEST_LINE = 1 << 20, MOST_LINES_IN_QUOTES = 20 };

struct line_reader {
    FILE *file;
    iconv_t converter; /* from UTF-16, or NULL */
    char raw[CHUNK], decoded[2 * CHUNK];
    size_t raw_size;
    const char *at, *end; /* what is left of the present chunk */
    bool started, after_return, undecodable;
    int64_t number;
    char text[LONGEST_LINE];
};

struct line_reader *line_reader_open(FILE *file)
{
    struct line_reader *reader = xcalloc(1, sizeof *reader);
    reader->file = file;
    return reader;
}

void line_reader_close(struct line_reader *reader)
{
    if (reader->converter)
        iconv_close(reader->converter);
    free(reader);
}

static bool refill(struct line_reader *reader)
{
    if (reader->undecodable)
        return false;

    size_t size = reader->raw_size;
    size += fread(reader->raw + size, 1, CHUNK - size, reader->file);

    const char *encoding = reader->started ? NULL : text_wide_encoding(reader->raw, size);
    reader->started = true;
    if (encoding) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        reader->converter = (intptr_t)converter == -1 ? NULL : converter;
    }
    if (!reader->converter) {
        reader->at = reader->raw;
        reader->end = reader->raw + size;
        return size > 0;
    }

    char *from = reader->raw, *to = reader->decoded;
    size_t room = sizeof reader->decoded;
    if (iconv(reader->converter, &from, &size, &to, &room) == (size_t)-1 && errno == EILSEQ)
        reader->undecodable = true;
    memmove(reader->raw, from, size); /* a character that the chunk cut in two */
    reader->raw_size = size;
    reader->at = reader->decoded;
    reader->end = to;
    return to > reader->decoded;
}

/* Every line ending comes out as one \n. */
static int next_byte(struct line_reader *reader)
{
    for (;;) {
        if (reader->at == reader->end && !refill(reader))
            return EOF;
        int byte = (unsigned char)*reader->at++;
        bool second_half = reader->after_return && byte == '\n';
        reader->after_return = byte == '\r';
        if (!second_half)
            return byte == '\r' ? '\n' : byte;
    }
}

static void make_plain(char *text)
{
    static const struct {
        const char *from, *to; /* `to` is never longer */
    } changes[] = {
        {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u2007", " "},  {"\u2212", "-"},
        {"\u2013", "-"}, {"\u2014", "-"}, {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""},
        {"\ufeff", ""},  {"\u200b", ""},  {"\x1a", ""},    {"\xa0", " "}, /* Latin-1's */
    };
    const char *start = text;
    char *end = text;

    while (*text) {
        bool in_character = end > start && (unsigned char)end[-1] >= 0x80 && *text == '\xa0';
        size_t i = in_character ? COUNT_OF(changes) : 0;
        while (i < COUNT_OF(changes) && !text_starts_with(text, changes[i].from))
            i++;
        if (i == COUNT_OF(changes)) {
            *end++ = *text++;
            continue;
        }

        /* Between thousands, a no-break space must not become one that separates columns. */
        text += strlen(changes[i].from);
        bool groups = *changes[i].to == ' ' && end > start && isdigit((unsigned char)end[-1]) &&
                      strspn(text, "0123456789") == 3;
        end = mempcpy(end, groups ? "'" : changes[i].to, strlen(changes[i].to));
    }
    *end = '\0';
}

/* A quote opens only at the start of a field, and never in a comment. */
static bool opens_quote(const char *text, size_t length)
{
    return length == 0 || (text[0] != '#' && strchr(",;\t\"", text[length - 1]));
}

static int read_line(struct line_reader *reader, struct line *line)
{
    char *text = reader->text;
    size_t length = 0;
    bool quoted = false, plain = true;
    int byte;

    line->number = ++reader->number;
    while ((byte = next_byte(reader)) != EOF && (byte != '\n' || quoted)) {
        if (byte == '\0')
            return error_set("line %ld: this is not a text file; a spreadsheet must be saved as "
                             "CSV, and a compressed file unpacked",
                             line->number);
        if (length + 1 == LONGEST_LINE)
            return error_set("line %ld is longer than a megabyte", line->number);
        if (byte == '\n') {
            if (++reader->number - line->number > MOST_LINES_IN_QUOTES)
                return error_set("line %ld: a quote is never closed", line->number);
            byte = ' ';
        }
        if (byte == '"')
            quoted = !quoted && opens_quote(text, length);
        plain &= byte < 0x80 && byte != '\x1a';
        text[length++] = (char)byte;
    }
    if (ferror(reader->file))
        return error_set_errno("cannot read line %ld", line->number);
    if (byte == EOF && reader->undecodable)
        return error_set("line %ld: the UTF-16 text is damaged", line->number);
    if (quoted && reader->number > line->number)
        return error_set("line %ld: a quote is never closed", line->number);

    text[length] = '\0';
    if (!plain)
        make_plain(text);
    line->text = text;
    line->unfinished = byte == EOF;
    return byte != EOF || length > 0;
}

/* top -b begins each screen with a summary of the machine, in lines that each have a colon. */
int line_reader_next(struct line_reader *reader, struct line *line)
{
    bool in_summary = false;
    int status;

    while ((status = read_line(reader, line)) > 0) {
        in_summary = in_summary ? strchr(line->text, ':') != NULL
                                : text_starts_with(line->text, "top - ") &&
                                      strstr(line->text, "load average");
        if (!in_summary)
            break;
    }
    return status;
}
