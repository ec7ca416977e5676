#include "report/many.h"
#include "report/render/terminal.h"
#include "report/report.h"
#include "report/sections/sections.h"
#include "report/summary.h"

static void add_summary(struct document *document, struct summary summary)
{
    document_line(document, 0, summary.tone, "%s:", summary.word);
    document_span(document, TONE_STRONG, " %s", summary.sentence);
    document_paragraphs(document, TONE_PLAIN, summary.details);
}

/* Growth that the baseline knows of is no alarm. */
static void add_verdict(struct document *document, const struct result *result)
{
    struct summary summary = summary_of_run(result);
    const bool is_known = result->baseline && result->baseline->outcome == OUTCOME_SAME;
    const enum tone tone = tone_of_verdict(result->verdict);

    summary.tone = is_known && tone == TONE_BAD ? TONE_UNSURE : tone;
    add_summary(document, summary);
}

void text_report_print(FILE *stream, FILE *errors, const struct result_file *file)
{
    const bool failed = file_is_one_run(file) && file->run->verdict == VERDICT_FAILED;
    const struct terminal terminal = terminal_open(stream);
    const struct terminal for_headline = terminal_open(failed ? errors : stream);
    const size_t mark = pool_mark();
    struct document log = {MEDIUM_TERMINAL, .ascii = !terminal.unicode}, headline = log, body = log;

    if (file->scan) {
        section_boundaries(&headline, file->scan);
    } else if (file->sweep) {
        add_summary(&headline, summary_of(file));
    } else {
        section_allocations(&log, file->run);
        add_verdict(&headline, file->run);
    }
    sections_write(&body, file);
    terminal_render(&terminal, &log);
    fputs(log.count ? "\n" : "", stream);
    terminal_render(&for_headline, &headline);
    terminal_render(&terminal, &body);
    pool_release(mark);
}

void text_report_write(FILE *stream, struct result_files files)
{
    const struct terminal terminal = terminal_open(stream);
    const bool is_grouped = many_are_grouped(files);

    if (is_grouped) {
        struct document document = {MEDIUM_TERMINAL, .ascii = !terminal.unicode};

        add_summary(&document, summary_of_all(files));
        section_sweep(&document, many_as_sweep(files));
        terminal_render(&terminal, &document);
    }
    FOR_EACH (file, files) {
        if (is_grouped && file_is_one_run(file))
            continue;
        if (files.count > 1)
            terminal_print(&terminal, TONE_FAINT, "%s--- %s\n",
                           file == files.items && !is_grouped ? "" : "\n", file->name);
        text_report_print(stream, stream, file);
    }
}
