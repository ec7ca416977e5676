#include "report/render/terminal.h"

#include "report/render/plot.h"

#include <stdint.h>
#include <stdlib.h>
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

static void print_wrapped(const struct terminal *terminal, const char *text)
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

static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void print_row(const struct terminal *terminal, const struct table_row *row,
                      const size_t *widths, bool is_heading)
{
    size_t owed = INDENT; /* spaces are owed until there is text, so that no line ends in them */

    FOR_EACH (cell, *row) {
        const size_t padding = *widths++ - width_of(cell->text);
        owed += cell->alignment == ALIGN_RIGHT ? padding : 0;
        if (*cell->text) {
            fprintf(terminal->stream, "%*s", (int)owed, "");
            terminal_print(terminal, is_heading ? TONE_FAINT : cell->tone, "%s", cell->text);
            owed = 0;
        }
        owed += COLUMN_GAP + (cell->alignment == ALIGN_LEFT ? padding : 0);
    }
    fputc('\n', terminal->stream);
}

void terminal_table(const struct terminal *terminal, const struct table *table)
{
    size_t *widths = pool_alloc(table_column_count(table) * sizeof *widths);

    FOR_EACH (row, *table)
        for (size_t i = 0; i < row->count; i++)
            if (width_of(row->items[i].text) > widths[i])
                widths[i] = width_of(row->items[i].text);
    FOR_EACH (row, *table)
        print_row(terminal, row, widths, row == table->items);
}

static void print_block(const struct terminal *terminal, const struct block *block)
{
    const char *gap = block->spaced ? "\n" : "";

    if (block->kind != BLOCK_ASIDE)
        fputs(gap, terminal->stream);
    switch (block->kind) {
    case BLOCK_PARAGRAPH:
        print_wrapped(terminal, block->text);
        break;
    case BLOCK_LINE:
        FOR_EACH (span, block->spans)
            terminal_print(terminal, span->tone, "%*s%s",
                           span == block->spans.items ? INDENT * block->depth : 0, "", span->text);
        fputc('\n', terminal->stream);
        break;
    case BLOCK_ASIDE:
        terminal_print(terminal, TONE_FAINT, "%s%*s%s\n", gap, INDENT, "", block->text);
        break;
    case BLOCK_LIST:
        FOR_EACH (item, block->list)
            fprintf(terminal->stream, "%*s%s\n", 2 * INDENT, "", *item);
        break;
    case BLOCK_TABLE:
        terminal_table(terminal, block->table);
        break;
    case BLOCK_FIGURE:
        plot_chart(terminal, block->text, block->chart);
        break;
    default:
        break;
    }
}

void terminal_render(const struct terminal *terminal, const struct document *document)
{
    FOR_EACH (block, *document)
        print_block(terminal, block);
}
