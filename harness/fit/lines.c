#include "fit/lines.h"

#include "fit/match.h"
#include "support/memory.h"
#include "support/text.h"
#include "support/text_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 20, MOST_LINES_IN_QUOTES = 20 };

struct line_reader {
    FILE *stream;
    struct matcher *matcher; /* or NULL */
    int64_t number;
    char text[LONGEST_LINE];
};

struct line_reader *line_reader_open(FILE *file, struct matcher *matcher)
{
    struct line_reader *reader = xcalloc(1, sizeof *reader);
    reader->stream = text_open(file);
    reader->matcher = matcher;
    return reader;
}

void line_reader_close(struct line_reader *reader)
{
    fclose(reader->stream);
    free(reader);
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
    bool quoted = false, ascii = true;
    int byte;

    line->number = ++reader->number;
    while ((byte = getc_unlocked(reader->stream)) != EOF && (byte != '\n' || quoted)) {
        if (byte == '\0')
            return error_set("line %ld: this is not a text file; a spreadsheet must be saved as "
                             "CSV, a compressed file unpacked, and other text saved as UTF-8",
                             line->number);
        if (length + 1 == LONGEST_LINE)
            return error_set("line %ld is longer than a megabyte", line->number);
        if (byte == '\n') {
            if (++reader->number - line->number > MOST_LINES_IN_QUOTES)
                return error_set("line %ld: a quote is never closed", line->number);
            byte = ' ';
        }
        if (byte == '"' && !reader->matcher)
            quoted = !quoted && opens_quote(text, length);
        ascii &= byte < 0x80;
        text[length++] = (char)byte;
    }
    if (byte == EOF && ferror(reader->stream) && errno != ENODATA) /* a log may be cut anywhere */
        return errno == EILSEQ ? error_set("line %ld: the UTF-16 text is damaged", line->number)
                               : error_set_errno("cannot read line %ld", line->number);
    if (quoted && reader->number > line->number)
        return error_set("line %ld: a quote is never closed", line->number);

    text[length] = '\0';
    if (!ascii)
        text_make_plain(text, PLAIN_SPACES_AND_SIGNS);
    line->text = text;
    line->unfinished = byte == EOF;
    return byte != EOF || length > 0;
}

static int next_match(struct line_reader *reader, struct line *line)
{
    int status;

    while ((status = read_line(reader, line)) > 0 &&
           (status = matcher_take(reader->matcher, line)) == 0)
        continue;
    return status;
}

/* top -b begins each screen with a summary of the machine, in lines that each have a colon. */
int line_reader_next(struct line_reader *reader, struct line *line)
{
    bool in_summary = false;
    int status;

    if (reader->matcher)
        return next_match(reader, line);
    while ((status = read_line(reader, line)) > 0) {
        in_summary = in_summary ? strchr(line->text, ':') != NULL
                                : text_starts_with(line->text, "top - ") &&
                                      strstr(line->text, "load average");
        if (!in_summary)
            break;
    }
    return status;
}
