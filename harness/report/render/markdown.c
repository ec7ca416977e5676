#include "report/escape.h"
#include "report/render/markup.h"

static void put_text(FILE *stream, const char *before, const char *text, bool bold,
                     const char *after)
{
    fprintf(stream, "%s%s", before, bold ? "**" : "");
    escape_markdown(stream, text);
    fprintf(stream, "%s%s", bold ? "**" : "", after);
}

static void put_row(FILE *stream, const struct table_row *row, size_t columns)
{
    FOR_EACH (cell, *row)
        put_text(stream, "| ", cell->text, cell->tone == TONE_BAD && *cell->text, " ");
    for (size_t i = row->count; i < columns; i++)
        fputs("|  ", stream);
    fputs("|\n", stream);
}

/* Markdown drops the cells for which the heading has no column. */
static void put_table(FILE *stream, const struct table *table)
{
    const struct table_row *heading = table->items;
    const size_t columns = table_column_count(table);

    put_row(stream, heading, columns);
    for (size_t i = 0; i < columns; i++)
        fputs(i < heading->count && heading->items[i].alignment == ALIGN_RIGHT ? "|---:" : "|---",
              stream);
    fputs("|\n", stream);
    for (size_t i = 1; i < table->count; i++)
        put_row(stream, &table->items[i], 0);
    fputc('\n', stream);
}

static const char *repeated(char mark, size_t count)
{
    return memset(pool_alloc(count + 1), mark, count);
}

/* One backtick more than any run of them in the text, so that the text cannot end the block. */
static void put_code(FILE *stream, const char *language, const char *text)
{
    size_t length = 3;

    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        if (strspn(run, "`") >= length)
            length = strspn(run, "`") + 1;

    const char *fence = repeated('`', length);
    fprintf(stream, "%s%s\n%s\n%s\n\n", fence, language, text, fence);
}

static void put_block(FILE *stream, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        fputs(repeated('#', (size_t)block->depth), stream);
        put_text(stream, " ", block->text, false, "\n\n");
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_LINE:
    case BLOCK_ASIDE:
        put_text(stream, "", block->text, block->tone == TONE_STRONG || block->tone == TONE_BAD,
                 "\n\n");
        break;
    case BLOCK_LIST:
        FOR_EACH (item, block->list)
            put_text(stream, "- ", *item, false, "\n");
        fputc('\n', stream);
        break;
    case BLOCK_TABLE:
        put_table(stream, block->table);
        break;
    case BLOCK_CODE:
        put_code(stream, block->language, block->text);
        break;
    case BLOCK_FOLD:
        fputs("<details><summary>", stream);
        escape_xml(stream, block->text);
        fputs("</summary>\n\n", stream);
        markdown_render(stream, block->inner);
        fputs("</details>\n\n", stream);
        break;
    case BLOCK_FIGURE:
    case BLOCK_GALLERY:
        break;
    }
}

void markdown_render(FILE *stream, const struct document *document)
{
    FOR_EACH (block, *document)
        put_block(stream, block);
}
