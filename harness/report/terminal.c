#include "report/terminal.h"

#include "support/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { INDENT = 2, COLUMN_GAP = 3, MIN_WIDTH = 40, MAX_WIDTH = 110 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* From the variables, since setlocale() would change how numbers are read and written. */
static bool locale_is_utf8(void)
{
    const char *locale = variable("LC_ALL");

    locale = locale ? locale : variable("LC_CTYPE");
    locale = locale ? locale : variable("LANG");
    return locale && (strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"));
}

struct terminal terminal_open(FILE *stream)
{
    struct terminal terminal = {.stream = stream, .unicode = locale_is_utf8(), .width = SIZE_MAX};
    const char *type = variable("TERM");
    struct winsize size;

    if (!isatty(fileno(stream)))
        return terminal;
    terminal.colour = !variable("NO_COLOR") && !(type && strcmp(type, "dumb") == 0);
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col >= MIN_WIDTH)
        terminal.width = size.ws_col < MAX_WIDTH ? size.ws_col : MAX_WIDTH;
    return terminal;
}

void terminal_print(const struct terminal *terminal, enum tone tone, const char *format, ...)
{
    static const char *const codes[] = {
        [TONE_GOOD] = "1;32", [TONE_BAD] = "1;31", [TONE_UNSURE] = "1;33",
        [TONE_STRONG] = "1",  [TONE_FAINT] = "2",
    };
    bool coloured = terminal->colour && tone != TONE_PLAIN;
    va_list arguments;

    if (coloured)
        fprintf(terminal->stream, "\033[%sm", codes[tone]);
    va_start(arguments, format);
    vfprintf(terminal->stream, format, arguments);
    va_end(arguments);
    if (coloured)
        fputs("\033[0m", terminal->stream);
}

void terminal_paragraph(const struct terminal *terminal, const char *text)
{
    size_t room = terminal->width - INDENT;

    while (*text) {
        size_t length = strnlen(text, room + 1);
        const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;

        if (length > room)
            length = space ? (size_t)(space - text) : strcspn(text, " ");
        fprintf(terminal->stream, "%*s%.*s\n", INDENT, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

void terminal_paragraph_take(const struct terminal *terminal, char *text)
{
    terminal_paragraph(terminal, text);
    free(text);
}

enum tone tone_of(const char *word)
{
    static const struct {
        const char *word;
        enum tone tone;
    } tones[] = {
        {"flat", TONE_GOOD},   {"bounded", TONE_GOOD},  {"same", TONE_GOOD},
        {"better", TONE_GOOD}, {"recorded", TONE_GOOD}, {"growing", TONE_BAD},
        {"worse", TONE_BAD},   {"failed", TONE_BAD},    {"refused", TONE_BAD},
    };

    for (size_t i = 0; i < COUNT_OF(tones); i++)
        if (strcmp(word, tones[i].word) == 0)
            return tones[i].tone;
    return TONE_UNSURE;
}

void table_add(struct table *table, enum alignment alignment, enum tone tone, const char *format,
               ...)
{
    va_list arguments;

    va_start(arguments, format);
    *ARRAY_PUSH(table->cells, table->cell_count) =
        (struct table_cell){xvasprintf(format, arguments), alignment, tone, false};
    va_end(arguments);
}

void table_end_row(struct table *table)
{
    if (table->cell_count > 0)
        table->cells[table->cell_count - 1].ends_row = true;
}

static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void print_table(const struct terminal *terminal, struct table *table)
{
    const struct table_cell *end = table->cells + table->cell_count;
    size_t *widths = xcalloc(table->cell_count, sizeof *widths), column = 0, owed = INDENT;
    bool heading = true;

    for (const struct table_cell *cell = table->cells; cell < end; cell++) {
        if (width_of(cell->text) > widths[column])
            widths[column] = width_of(cell->text);
        column = cell->ends_row ? 0 : column + 1;
    }
    /* Spaces are owed until there is text, so that no line ends in them. */
    for (const struct table_cell *cell = table->cells; cell < end; cell++) {
        size_t padding = widths[column] - width_of(cell->text);
        owed += cell->alignment == ALIGN_RIGHT ? padding : 0;
        if (*cell->text) {
            fprintf(terminal->stream, "%*s", (int)owed, "");
            terminal_print(terminal, heading ? TONE_FAINT : cell->tone, "%s", cell->text);
            owed = 0;
        }
        owed += COLUMN_GAP + (cell->alignment == ALIGN_LEFT ? padding : 0);
        column++;
        if (cell->ends_row) {
            fputc('\n', terminal->stream);
            column = 0;
            owed = INDENT;
            heading = false;
        }
        free(cell->text);
    }
    free(widths);
    free(table->cells);
    *table = (struct table){0};
}

void table_flush(struct table *table, const struct terminal *terminal)
{
    (terminal->take_table ? terminal->take_table : print_table)(terminal, table);
}
