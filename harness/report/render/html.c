#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/render/markup.h"

const char *tone_class(enum tone tone)
{
    static const char *const names[] = {
        [TONE_PLAIN] = "plain",   [TONE_GOOD] = "good",     [TONE_BAD] = "bad",
        [TONE_UNSURE] = "unsure", [TONE_STRONG] = "strong", [TONE_FAINT] = "faint"};
    return names[tone];
}

static void put_element(FILE *stream, const char *tag, enum tone tone, const char *text)
{
    fprintf(stream, "<%s class=\"%s\">", tag, tone_class(tone));
    escape_xml(stream, text);
    fprintf(stream, "</%s>\n", tag);
}

static void put_table(FILE *stream, const struct table *table)
{
    fputs("<div class=\"scroll\"><table>\n", stream);
    FOR_EACH (row, *table) {
        const bool is_heading = row == table->items;
        const char *tag = is_heading ? "th" : "td";

        fputs("<tr>", stream);
        FOR_EACH (cell, *row) {
            fprintf(stream, "<%s class=\"%s%s\">", tag, tone_class(cell->tone),
                    cell->alignment == ALIGN_RIGHT ? " number" : "");
            escape_xml(stream, cell->text);
            fprintf(stream, "</%s>", tag);
        }
        for (size_t i = is_heading ? table_column_count(table) : 0; i > row->count; i--)
            fputs("<th class=\"plain\"></th>", stream);
        fputs("</tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
}

static void put_block(FILE *stream, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        put_element(stream, pool_printf("h%d", block->depth), TONE_PLAIN, block->text);
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_LINE:
    case BLOCK_ASIDE:
        put_element(stream, "p", block->tone, block->text);
        break;
    case BLOCK_LIST:
        fputs("<ul>\n", stream);
        FOR_EACH (item, block->list)
            put_element(stream, "li", TONE_PLAIN, *item);
        fputs("</ul>\n", stream);
        break;
    case BLOCK_TABLE:
        put_table(stream, block->table);
        break;
    case BLOCK_FIGURE:
        fprintf(stream, "<figure class=\"%s\"><figcaption>", block->chart->css_class);
        escape_xml(stream, block->text);
        fputs("</figcaption>\n", stream);
        block->chart->draw(stream, block->chart);
        fputs("</figure>\n", stream);
        break;
    case BLOCK_CODE:
        put_element(stream, "pre", TONE_PLAIN, block->text);
        break;
    case BLOCK_FOLD:
        fputs("<details><summary>", stream);
        escape_xml(stream, block->text);
        fputs("</summary>\n", stream);
        html_render(stream, block->inner);
        fputs("</details>\n", stream);
        break;
    case BLOCK_GALLERY:
        fputs("<div class=\"figures\">\n", stream);
        html_render(stream, block->inner);
        fputs("</div>\n", stream);
        break;
    }
}

void html_render(FILE *stream, const struct document *document)
{
    FOR_EACH (block, *document) {
        const size_t mark = pool_mark(); /* a page may have thousands of charts */
        put_block(stream, block);
        pool_release(mark);
    }
}
