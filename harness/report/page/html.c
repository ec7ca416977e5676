#include "report/chart/charts.h"
#include "report/escape.h"
#include "report/page/pages.h"
#include "report/page/sections.h"
#include "report/page/summary.h"
#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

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
    fprintf(stream, "<span class=\"badge %s\">", tone_class(summary->tone));
    escape_xml(stream, summary->word);
    fputs("</span>", stream);
}

static void open_page(const struct document *document, const char *subject,
                      const struct summary *summary)
{
    FILE *stream = document->stream;
    char *title = xasprintf("%s: %s", subject, summary->sentence);

    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    put_element(stream, "title", title);
    fprintf(stream, "\n<style>\n%s%s</style>\n</head>\n<body>\n<header>\n<p class=\"subject\">",
            chart_css, page_css);
    put_badge(stream, summary);
    put_element(stream, "code", subject);
    fputs("</p>\n", stream);
    put_element(stream, "h1", summary->sentence);
    summary_write_details(document, summary);
    fputs("</header>\n<main>\n", stream);
    free(title);
}

/* Frees the label. */
static void put_tile(FILE *stream, char *label, const char *value)
{
    fputs("<div>", stream);
    put_element(stream, "dt", label);
    put_element(stream, "dd", value);
    fputs("</div>\n", stream);
    free(label);
}

static void put_tiles(FILE *stream, const json_t *result)
{
    const char *name = sentence_deciding_metric(result), *step = sentence_step(result);
    const json_t *metric = query_metric(result, name),
                 *baseline = json_object_get(result, "baseline");

    if (!name)
        return;
    fputs("<dl class=\"tiles\">\n", stream);
    if (json_text_is(metric, "verdict", "growing"))
        put_tile(stream, xasprintf("%s per %s", name, step),
                 sentence_amount(metric, json_number_at(metric, "slope")).text);
    put_tile(stream, xasprintf("%s retained", name),
             sentence_amount(metric, json_number_at(metric, "retained")).text);
    put_tile(stream, xasprintf("%ss", step), format_number(sentence_step_count(result)).text);
    if (query_rank_count(result) > 1)
        put_tile(stream, xstrdup("ranks"), format_number(query_rank_count(result)).text);
    if (json_is_object(baseline))
        put_tile(stream, xstrdup("baseline"), json_text_at(baseline, "outcome"));
    fputs("</dl>\n", stream);
}

static void write_one(FILE *stream, const char *name, const json_t *result)
{
    const struct document document = {stream, MARKUP_HTML, 2};
    struct summary summary = summary_of(result);
    char *command = query_command_line(query_run(result));

    open_page(&document, *command ? command : name, &summary);
    put_tiles(stream, result);
    sections_write(&document, result);
    summary_free(&summary);
    free(command);
}

static void write_row(const struct document *document, const char *name, const json_t *result,
                      bool open)
{
    FILE *stream = document->stream;
    struct summary summary = summary_of(result);
    const char *outcome = json_text_at(json_object_get(result, "baseline"), "outcome");
    const bool is_news = *outcome && strcmp(outcome, "same") != 0;
    char *sentence = is_news ? xasprintf("%s (baseline: %s)", summary.sentence, outcome)
                             : xstrdup(summary.sentence);

    fprintf(stream, "<details class=\"result\"%s><summary>", open ? " open" : "");
    put_badge(stream, &summary);
    put_element(stream, "code", name);
    put_element(stream, "span", sentence);
    fputs("</summary>\n<article>\n", stream);
    summary_write_details(document, &summary);
    put_tiles(stream, result);
    sections_write(document, result);
    fputs("</article></details>\n", stream);
    free(sentence);
    summary_free(&summary);
}

static void write_several(FILE *stream, const json_t *results)
{
    const struct document document = {stream, MARKUP_HTML, 2};
    struct summary summary = summary_of_all(results);
    json_t *sorted = results_by_urgency(results), *result;
    size_t urgent = 0;
    const char *name;

    open_page(&document, "memslope report", &summary);
    json_object_foreach (sorted, name, result)
        urgent += query_needs_attention(result);
    json_object_foreach (sorted, name, result)
        write_row(&document, name, result,
                  query_is_scan(result) || (urgent <= MOST_OPEN && query_needs_attention(result)));
    json_decref(sorted);
    summary_free(&summary);
}

void html_write(FILE *stream, const json_t *results)
{
    const char *name;
    const json_t *only = query_only_result(results, &name);

    if (only)
        write_one(stream, name, only);
    else
        write_several(stream, results);
    fputs("</main>\n<footer>Drawn by memslope " MEMSLOPE_VERSION
          ". 1 kB is 1,000 bytes.</footer>\n</body>\n</html>\n",
          stream);
}
