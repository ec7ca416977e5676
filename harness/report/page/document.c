#include "report/page/document.h"

#include "report/escape.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = xvasprintf(format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)

const char *tone_class(enum tone tone)
{
    static const char *const names[] = {
        [TONE_PLAIN] = "plain",   [TONE_GOOD] = "good",     [TONE_BAD] = "bad",
        [TONE_UNSURE] = "unsure", [TONE_STRONG] = "strong", [TONE_FAINT] = "faint"};
    return names[tone];
}

/* Text, between the marks of whichever markup this is. */
static void enclose(const struct document *document, const char *tag, enum tone tone,
                    const char *before, const char *text, const char *after)
{
    if (document->markup == MARKUP_HTML) {
        fprintf(document->stream, "<%s class=\"%s\">", tag, tone_class(tone));
        escape_xml(document->stream, text);
        fprintf(document->stream, "</%s>\n", tag);
    } else {
        fputs(before, document->stream);
        escape_markdown(document->stream, text);
        fputs(after, document->stream);
    }
}

static void put_either(const struct document *document, const char *html, const char *markdown)
{
    fputs(document->markup == MARKUP_HTML ? html : markdown, document->stream);
}

void document_heading(const struct document *document, const char *format, ...)
{
    static const char marks[] = "###### ";
    const char tag[] = {'h', (char)('0' + document->level), '\0'};
    char *text;

    FORMAT_INTO(text, format);
    enclose(document, tag, TONE_PLAIN, strchr(marks, ' ') - document->level, text, "\n\n");
    free(text);
}

void document_take_paragraph(const struct document *document, enum tone tone, char *text)
{
    const bool bold = tone == TONE_STRONG || tone == TONE_BAD;

    if (*text)
        enclose(document, "p", tone, bold ? "**" : "", text, bold ? "**\n\n" : "\n\n");
    free(text);
}

void document_paragraph(const struct document *document, enum tone tone, const char *format, ...)
{
    char *text;

    FORMAT_INTO(text, format);
    document_take_paragraph(document, tone, text);
}

void document_list(const struct document *document, struct string_list *items)
{
    if (items->count == 0)
        return;
    put_either(document, "<ul>\n", "");
    for (size_t i = 0; i < items->count; i++)
        enclose(document, "li", TONE_PLAIN, "- ", items->items[i], "\n");
    put_either(document, "</ul>\n", "\n");
    string_list_free(items);
}

/* One backtick more than any run of them in the text, so that the text cannot end the block. */
static char *fence_for(const char *text)
{
    size_t length = 3;

    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        if (strspn(run, "`") >= length)
            length = strspn(run, "`") + 1;
    return memset(xcalloc(length + 1, 1), '`', length);
}

void document_code(const struct document *document, const char *language, struct string_list *lines)
{
    if (lines->count == 0)
        return;

    char *text = string_list_join(lines, "\n"), *fence = fence_for(text);
    if (document->markup == MARKUP_HTML)
        enclose(document, "pre", TONE_PLAIN, "", text, "");
    else
        fprintf(document->stream, "%s%s\n%s\n%s\n\n", fence, language, text, fence);
    free(fence);
    free(text);
    string_list_free(lines);
}

static void put_html_row(FILE *stream, const struct table_cell *cells, size_t count, bool heading)
{
    const char *tag = heading ? "th" : "td";

    fputs("<tr>", stream);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "<%s class=\"%s%s\">", tag, tone_class(cells[i].tone),
                cells[i].alignment == ALIGN_RIGHT ? " number" : "");
        escape_xml(stream, cells[i].text);
        fprintf(stream, "</%s>", tag);
    }
    fputs("</tr>\n", stream);
}

static void put_markdown_row(const struct document *document, const struct table_cell *cells,
                             size_t count, bool heading)
{
    for (size_t i = 0; i < count; i++) {
        const bool bold = cells[i].tone == TONE_BAD && *cells[i].text;
        enclose(document, "", cells[i].tone, bold ? "| **" : "| ", cells[i].text,
                bold ? "** " : " ");
    }
    fputs("|\n", document->stream);
    for (size_t i = 0; heading && i < count; i++)
        fprintf(document->stream, "|---%s%s", cells[i].alignment == ALIGN_RIGHT ? ":" : "",
                i + 1 == count ? "|\n" : "");
}

/* Markdown drops the cells for which the heading has no column. */
static void widen_heading(struct table *table)
{
    size_t heading = 0, widest = 0;

    for (size_t i = 0, width = 1; i < table->cell_count; i++, width++) {
        if (!table->cells[i].ends_row)
            continue;
        heading = heading ? heading : width;
        widest = width > widest ? width : widest;
        width = 0;
    }
    for (; heading < widest; heading++) {
        table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", "");

        const struct table_cell added = table->cells[table->cell_count - 1];
        memmove(&table->cells[heading + 1], &table->cells[heading],
                (table->cell_count - 1 - heading) * sizeof added);
        table->cells[heading] = added;
        table->cells[heading - 1].ends_row = false;
        table->cells[heading].ends_row = true;
    }
}

void document_table(const struct document *document, struct table *table)
{
    if (table->cell_count == 0)
        return;
    widen_heading(table);
    put_either(document, "<div class=\"scroll\"><table>\n", "");
    for (size_t first = 0, last = 0; last < table->cell_count; last++) {
        if (!table->cells[last].ends_row)
            continue;
        if (document->markup == MARKUP_HTML)
            put_html_row(document->stream, table->cells + first, last + 1 - first, first == 0);
        else
            put_markdown_row(document, table->cells + first, last + 1 - first, first == 0);
        first = last + 1;
    }
    put_either(document, "</table></div>\n", "\n");
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i].text);
    free(table->cells);
    *table = (struct table){0};
}

void document_fold(const struct document *document, const char *format, ...)
{
    char *text;

    FORMAT_INTO(text, format);
    fputs("<details><summary>", document->stream);
    escape_xml(document->stream, text);
    put_either(document, "</summary>\n", "</summary>\n\n");
    free(text);
}

void document_end_fold(const struct document *document)
{
    put_either(document, "</details>\n", "</details>\n\n");
}
