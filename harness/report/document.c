#include "report/document.h"

#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = pool_vprintf(format, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

enum tone tone_of_verdict(enum verdict verdict)
{
    if (verdict == VERDICT_GROWING || verdict == VERDICT_FAILED)
        return TONE_BAD;
    return verdict_passes(verdict) ? TONE_GOOD : TONE_UNSURE;
}

enum tone tone_of_outcome(enum outcome outcome)
{
    if (outcome == OUTCOME_SAME || outcome == OUTCOME_BETTER || outcome == OUTCOME_RECORDED)
        return TONE_GOOD;
    return outcome == OUTCOME_WORSE || outcome == OUTCOME_REFUSED ? TONE_BAD : TONE_UNSURE;
}

void table_add(struct table *table, enum alignment alignment, enum tone tone, const char *text)
{
    *LIST_PUSH(table->items[table->count - 1]) = (struct table_cell){text, alignment, tone};
}

void table_add_verdict(struct table *table, enum verdict verdict)
{
    table_add(table, ALIGN_LEFT, tone_of_verdict(verdict), verdict_words[verdict]);
}

void table_add_all(struct table_row *row, enum alignment alignment, const char *const *texts)
{
    for (; *texts; texts++)
        *LIST_PUSH(*row) = (struct table_cell){*texts, alignment, TONE_PLAIN};
}

size_t table_column_count(const struct table *table)
{
    size_t count = 0;

    FOR_EACH (row, *table)
        count = row->count > count ? row->count : count;
    return count;
}

static struct block *add(struct document *document, enum block_kind kind, const char *text)
{
    struct block *block = LIST_PUSH(*document);

    block->kind = kind;
    block->text = text;
    block->spaced = document->spaced;
    document->spaced = false;
    return block;
}

void document_gap(struct document *document)
{
    document->spaced = true;
}

void document_heading(struct document *document, const char *format, ...)
{
    struct block *block = add(document, BLOCK_HEADING, "");

    block->depth = document->level;
    FORMAT_INTO(block->text, format);
}

void document_aside(struct document *document, const char *format, ...)
{
    struct block *block = add(document, BLOCK_ASIDE, "");

    FORMAT_INTO(block->text, format);
}

void document_paragraph(struct document *document, enum tone tone, const char *format, ...)
{
    const char *text;

    FORMAT_INTO(text, format);
    if (*text)
        add(document, BLOCK_PARAGRAPH, text)->tone = tone;
}

void document_paragraphs(struct document *document, enum tone tone, struct texts texts)
{
    FOR_EACH (text, texts)
        document_paragraph(document, tone, "%s", *text);
}

void document_line(struct document *document, int depth, enum tone tone, const char *format, ...)
{
    struct block *line = add(document, BLOCK_LINE, "");

    line->depth = depth;
    FORMAT_INTO(line->text, format);
    *LIST_PUSH(line->spans) = (struct span){tone, line->text};
}

void document_span(struct document *document, enum tone tone, const char *format, ...)
{
    struct block *line = &document->items[document->count - 1];
    const char *text;

    FORMAT_INTO(text, format);
    *LIST_PUSH(line->spans) = (struct span){tone, text};
    line->text = pool_printf("%s%s", line->text, text);
}

void document_list(struct document *document, struct texts items)
{
    if (items.count > 0)
        add(document, BLOCK_LIST, "")->list = items;
}

void document_code(struct document *document, const char *language, struct texts lines)
{
    if (lines.count > 0)
        add(document, BLOCK_CODE, texts_join(lines, "\n"))->language = language;
}

void document_figure(struct document *document, const char *caption, const struct chart *chart)
{
    add(document, BLOCK_FIGURE, caption)->chart = chart;
}

struct table *document_table(struct document *document)
{
    document_gap(document);
    return add(document, BLOCK_TABLE, "")->table = pool_alloc(sizeof(struct table));
}

static struct document *add_inner(struct document *outer, enum block_kind kind, const char *title)
{
    return add(outer, kind, title)->inner =
               POOL_NEW(struct document, outer->medium, .level = outer->level);
}

struct document *document_fold(struct document *document, const char *title)
{
    return add_inner(document, BLOCK_FOLD, title);
}

struct document *document_gallery(struct document *document)
{
    return add_inner(document, BLOCK_GALLERY, "");
}
