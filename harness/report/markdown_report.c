#include "report/many.h"
#include "report/render/markup.h"
#include "report/report.h"
#include "report/sections/sections.h"
#include "report/summary.h"

enum { TOP_LEVEL = 2 };

static void write_one(FILE *stream, int level, const struct result_file *file)
{
    const size_t mark = pool_mark();
    const struct summary summary = summary_of(file);
    struct document document = {MEDIUM_MARKDOWN, .level = level};

    document_heading(&document, "%s: %s", file->name, summary.word);
    document.level++;
    document_paragraph(&document, TONE_STRONG, "%s", summary.sentence);
    document_paragraphs(&document, TONE_FAINT, summary.details);
    sections_write(&document, file);
    markdown_render(stream, &document);
    pool_release(mark);
}

static void add_table(struct document *document, struct result_files files)
{
    struct table *table = document_table(document);

    TABLE_ROW(table, "result", "verdict", "finding", "baseline");
    FOR_EACH (file, files) {
        const struct summary summary = summary_of(file);
        TABLE_ROW(table, file->name);
        table_add(table, ALIGN_LEFT, summary.tone, summary.word);
        table_add(table, ALIGN_LEFT, TONE_PLAIN, summary.sentence);
        table_add(table, ALIGN_LEFT, TONE_PLAIN, summary_outcome(file));
    }
}

/* Forges limit a comment's size, so only what needs attention is given in full. */
static void write_several(FILE *stream, struct result_files files)
{
    const struct summary all = summary_of_all(files);
    const bool is_grouped = many_are_grouped(files);
    struct document document = {MEDIUM_MARKDOWN, .level = TOP_LEVEL};

    document_heading(&document, "%s", all.sentence);
    document.level++;
    document_paragraphs(&document, TONE_PLAIN, all.details);
    if (is_grouped)
        section_sweep(&document, many_as_sweep(files));
    else
        add_table(&document, files);
    markdown_render(stream, &document);
    FOR_EACH (file, files)
        if (!file_is_one_run(file) || (!is_grouped && result_file_needs_attention(file)))
            write_one(stream, TOP_LEVEL + 1, file);
}

void markdown_write(FILE *stream, struct result_files files)
{
    if (files.count == 1)
        write_one(stream, TOP_LEVEL, files.items);
    else
        write_several(stream, files_by_urgency(files));
}
