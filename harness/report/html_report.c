/* The page around the sections: its header, its tiles, and for several results a row each. */
#include "model/result_job.h"
#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/many.h"
#include "report/render/markup.h"
#include "report/report.h"
#include "report/sections/sections.h"
#include "report/summary.h"
#include "report/words/verdict.h"
#include "support/units.h"

/* With more results than this needing attention, the list of them is the better first view. */
enum { MOST_OPEN = 3 };

extern const char page_css[];

static void put_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    escape_xml(stream, text);
    fprintf(stream, "</%s>", tag);
}

static void put_badge(FILE *stream, const struct summary *summary)
{
    fprintf(stream, "<span class=\"badge %s\">%s</span>", tone_class(summary->tone), summary->word);
}

static void put_details(FILE *stream, const struct summary *summary)
{
    struct document document = {.medium = MEDIUM_HTML};

    document_paragraphs(&document, TONE_FAINT, summary->details);
    html_render(stream, &document);
}

static void open_page(FILE *stream, const char *subject, struct summary summary)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    put_element(stream, "title", pool_printf("%s: %s", subject, summary.sentence));
    fprintf(stream, "\n<style>\n%s%s</style>\n</head>\n<body>\n<header>\n<p class=\"subject\">",
            chart_css, page_css);
    put_badge(stream, &summary);
    put_element(stream, "code", subject);
    fputs("</p>\n", stream);
    put_element(stream, "h1", summary.sentence);
    put_details(stream, &summary);
    fputs("</header>\n<main>\n", stream);
}

static void put_tile(FILE *stream, const char *label, const char *value)
{
    fputs("<div>", stream);
    put_element(stream, "dt", label);
    put_element(stream, "dd", value);
    fputs("</div>\n", stream);
}

static void put_job_tiles(FILE *stream, const struct result *result)
{
    const struct result_forecast *forecast = result->forecast;

    fputs("<dl class=\"tiles\">\n", stream);
    if (forecast)
        put_tile(stream, result->running ? "resident now" : "resident",
                 format_bytes(forecast->used).text);
    if (result->peak)
        put_tile(stream, "peak allocated", format_bytes(result->peak->bytes).text);
    if (forecast && forecast->seconds.known)
        put_tile(stream, "at the limit after", format_duration(forecast->seconds.value).text);
    put_tile(stream, result->running ? "running for" : "ran for",
             format_duration(result->time.launch).text);
    if (result_rank_count(result) > 1)
        put_tile(stream, "ranks", sentence_number(result_rank_count(result)));
    fputs("</dl>\n", stream);
}

static void put_tiles(FILE *stream, const struct result *result)
{
    const struct result_metric *metric = result_deciding_metric(result);
    const char *step = result_step(result);

    if (!metric)
        return;
    fputs("<dl class=\"tiles\">\n", stream);
    if (metric->verdict == VERDICT_GROWING)
        put_tile(stream, pool_printf("%s per %s", metric->name, step),
                 sentence_amount(metric->unit, metric->slope));
    put_tile(stream, pool_printf("%s retained", metric->name),
             sentence_amount(metric->unit, metric->retained));
    put_tile(stream, pool_printf("%ss", step), sentence_number(result_step_count(result)));
    if (result_rank_count(result) > 1)
        put_tile(stream, "ranks", sentence_number(result_rank_count(result)));
    if (result->baseline)
        put_tile(stream, "baseline", outcome_words[result->baseline->outcome]);
    fputs("</dl>\n", stream);
}

static void put_body(FILE *stream, const struct result_file *file)
{
    struct document document = {MEDIUM_HTML, .level = 2};

    if (!file->scan)
        (file->run->job ? put_job_tiles : put_tiles)(stream, file->run);
    sections_write(&document, file);
    html_render(stream, &document);
}

static void put_row(FILE *stream, const struct result_file *file, bool open)
{
    const size_t mark = pool_mark();
    const struct summary summary = summary_of(file);
    const char *outcome = summary_outcome(file);
    const bool is_news = *outcome && strcmp(outcome, outcome_words[OUTCOME_SAME]) != 0;

    fprintf(stream, "<details class=\"result\"%s><summary>", open ? " open" : "");
    put_badge(stream, &summary);
    put_element(stream, "code", file->name);
    put_element(stream, "span",
                is_news ? pool_printf("%s (baseline: %s)", summary.sentence, outcome)
                        : summary.sentence);
    fputs("</summary>\n<article>\n", stream);
    put_details(stream, &summary);
    put_body(stream, file);
    fputs("</article></details>\n", stream);
    pool_release(mark);
}

static void write_several(FILE *stream, struct result_files files)
{
    size_t urgent = 0;

    open_page(stream, "memslope report", summary_of_all(files));
    if (many_are_grouped(files)) {
        struct document document = {MEDIUM_HTML, .level = 2};

        section_sweep(&document, many_as_sweep(files));
        document_heading(&document, "Each result");
        html_render(stream, &document);
    }
    FOR_EACH (file, files)
        urgent += result_file_needs_attention(file);
    FOR_EACH (file, files)
        put_row(stream, file,
                !file_is_one_run(file) ||
                    (urgent <= MOST_OPEN && result_file_needs_attention(file)));
}

void html_write(FILE *stream, struct result_files files)
{
    if (files.count == 1) {
        const char *command = sentence_command(files.items->run);
        open_page(stream, *command ? command : files.items->name, summary_of(files.items));
        put_body(stream, files.items);
    } else {
        write_several(stream, files_by_urgency(files));
    }
    fputs("</main>\n<footer>Drawn by memslope " MEMSLOPE_VERSION
          ". 1 kB is 1,000 bytes.</footer>\n</body>\n</html>\n",
          stream);
}
