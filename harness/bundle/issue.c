#include "bundle/issue.h"

#include "bundle/script.h"
#include "report/escape.h"
#include "report/page/platform.h"
#include "report/page/sections.h"
#include "report/page/summary.h"
#include "report/page/transcript.h"
#include "report/query.h"
#include "report/sentence.h"
#include "report/text_breakdown.h"
#include "report/text_report.h"
#include "report/text_versions.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 3, LONGEST_QUOTED_SOURCE = 16000 };

/* Where each project takes reports, and the headings of its template. */
static const struct project {
    const char *library, *tracker, *problem, *platform;
} projects[] = {
    {"hdf5", "https://github.com/HDFGroup/hdf5/issues", "Describe the bug", "Platform"},
    {"openmpi", "https://github.com/open-mpi/ompi/issues", "Details of the problem",
     "Background information"},
    {"mpich", "https://github.com/pmodels/mpich/issues", "The problem", "Environment"},
    {"netcdf", "https://github.com/Unidata/netcdf-c/issues", "Summary of Issue",
     "Environment Information"},
    {NULL, NULL, "The problem", "Environment"},
};

struct draft {
    const struct evidence *evidence;
    const char *source_name;
    struct document page;
    char *holder; /* with its version; NULL if no library is to answer */
    const struct project *project;
    bool grows;
};

static void address(struct draft *draft)
{
    const json_t *known;
    char *name = evidence_holder(draft->evidence, &known);

    draft->holder = known ? xasprintf("%s %s", name, json_text_at(known, "version")) : name;
    if (known)
        free(name);
    draft->project = projects;
    while (draft->project->library && !json_text_is(known, "name", draft->project->library))
        draft->project++;
}

/* Memory is what a reader knows the problem by, even where a count decides the verdict. */
static const char *title_metric(const json_t *result)
{
    return query_metric_grows(query_metric(result, "heap")) ? "heap"
                                                            : sentence_deciding_metric(result);
}

static void write_title(const struct draft *draft)
{
    const json_t *result = draft->evidence->finding;
    const struct document title = {draft->page.stream, MARKUP_MARKDOWN, 1};
    const char *name = title_metric(result);
    const json_t *metric = query_metric(result, name);
    const json_t *site = json_array_get(json_object_get(result, "sites"), 0);
    const char *entry =
        strstr(json_text_at(site, "entry"), "+0x") ? "" : json_text_at(site, "entry");
    const char *holder = draft->holder ? draft->holder : "", *colon = draft->holder ? ": " : "";

    if (draft->grows)
        document_heading(&title, "%s%s%s grows %s per %s%s%s", holder, colon, name,
                         sentence_amount(metric, json_number_at(metric, "slope")).text,
                         sentence_step(result), *entry ? " under " : "", entry);
    else
        document_heading(&title, "%s%sno growth was established", holder, colon);
}

static void write_address(const struct draft *draft)
{
    const json_t *result = draft->evidence->finding;
    const struct document *page = &draft->page;

    if (!draft->grows)
        document_paragraph(page, TONE_STRONG, "This run is %s, so it shows no bug to report.",
                           json_text_at(result, "verdict"));
    else if (evidence_blames_caller(draft->evidence))
        document_paragraph(page, TONE_STRONG,
                           "The evidence points at the caller, not at %s. Check the program before "
                           "filing this.",
                           draft->holder ? draft->holder : "a library");
    else if (draft->holder)
        document_paragraph(page, TONE_PLAIN, "For the maintainers of %s%s%s", draft->holder,
                           draft->project->tracker ? ": " : ".",
                           draft->project->tracker ? draft->project->tracker : "");
    if (draft->grows && draft->holder && json_array_size(json_object_get(result, "sites")) == 0)
        document_paragraph(page, TONE_PLAIN,
                           "No stack was recorded for the growth, so nothing shows that %s holds "
                           "it, beyond its being the library that the program calls.",
                           draft->holder);
}

static void write_problem(const struct draft *draft)
{
    const json_t *result = draft->evidence->finding;
    const struct document *page = &draft->page;
    struct summary summary = summary_of(result);
    struct table metrics = text_metric_table(result);

    document_heading(page, "%s", draft->project->problem);
    document_paragraph(page, TONE_STRONG, "%s.", summary.sentence);
    if (json_object_get(result, "reason"))
        document_take_paragraph(page, TONE_STRONG, sentence_until_then(result));
    summary_write_details(page, &summary);
    if (draft->grows && draft->holder && json_array_size(json_object_get(result, "blame")) == 0)
        document_paragraph(page, TONE_PLAIN,
                           "No counter watched what the program holds of %s, so only its source "
                           "can show that it releases everything.",
                           draft->holder);
    if (json_number_at(json_object_get(result, "options"), "quarantine") > 0)
        document_paragraph(page, TONE_PLAIN,
                           "It was measured with freed heap addresses held back from reuse, as "
                           "they are by chance in a larger program.");
    document_table(page, &metrics);
    transcribe(page, NULL, text_breakdown, result);
    if (draft->grows) {
        document_heading(page, "Expected behavior");
        document_paragraph(page, TONE_PLAIN,
                           "Memory levels off, however many times the loop runs.");
    }
    if (json_array_size(json_object_get(result, "sites")) > 0)
        document_heading(page, "Where it grows");
    section_site_list(page, result, MOST_SITES);
    summary_free(&summary);
}

static void add_run_row(struct table *table, const char *role, const json_t *result)
{
    struct string_list libraries = {0};
    struct summary summary = summary_of(result);
    char *command = query_command_line(result);
    const json_t *library;
    size_t index;

    json_array_foreach (json_object_get(result, "libraries"), index, library)
        string_list_take(&libraries,
                         xasprintf("%s %s", platform_library_title(json_text_at(library, "name")),
                                   json_text_at(library, "version")));

    char *loaded = string_list_join(&libraries, ", ");
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", role);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", command);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s", loaded);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, "%s: %s", summary.word, summary.sentence);
    table_end_row(table);
    free(loaded);
    free(command);
    summary_free(&summary);
    string_list_free(&libraries);
}

static void write_other_runs(const struct draft *draft)
{
    static const char *const headings[] = {"run", "command", "libraries", "verdict"};
    const struct evidence *evidence = draft->evidence;
    struct table table = {0};
    const char *name;
    json_t *result;

    json_object_foreach ((json_t *)evidence->results, name, result) {
        if (result == evidence->finding || query_is_scan(result))
            continue;
        if (table.cell_count == 0) {
            document_heading(&draft->page, "Controls and other runs");
            for (size_t i = 0; i < COUNT_OF(headings); i++)
                table_add(&table, ALIGN_LEFT, TONE_PLAIN, "%s", headings[i]);
            table_end_row(&table);
            add_run_row(&table, "this report", evidence->finding);
        }
        add_run_row(&table, evidence_is_control(evidence, result) ? "control" : name, result);
    }
    document_table(&draft->page, &table);
}

static void write_versions(const struct draft *draft, const json_t *scan)
{
    struct string_list edges = {0};
    const json_t *boundary;
    size_t index;

    json_array_foreach (json_object_get(scan, "boundaries"), index, boundary) {
        const bool fixed = json_text_is(boundary, "kind", "fixed");
        string_list_take(&edges,
                         xasprintf("Last %s version: %s. First %s version: %s.",
                                   fixed ? "bad" : "good", json_text_at(boundary, "before"),
                                   fixed ? "good" : "bad", json_text_at(boundary, "after")));
    }
    document_heading(&draft->page, "Affected versions");
    document_list(&draft->page, &edges);
    transcribe(&draft->page, NULL, text_versions_headline, scan);
    section_versions(&draft->page, scan);
}

static char *control_line(const json_t *control)
{
    struct string_list arguments = query_texts(json_object_get(control, "command"), 1);
    char *words = escape_shell_words(&arguments);
    char *line = xasprintf("./run.sh %s   # the control: exits 0", *words ? words : "--");

    free(words);
    string_list_free(&arguments);
    return line;
}

static void write_steps(const struct draft *draft)
{
    const struct document *page = &draft->page;
    const char *text = json_text_at(draft->evidence->source, "text"), *name;
    struct string_list lines = {0}, caveats = script_caveats(draft->evidence);
    json_t *result;

    document_heading(page, "Steps to reproduce");
    document_paragraph(page, TONE_PLAIN,
                       "Unpack the attached archive. Its run.sh builds %s with only a compiler and "
                       "the library, and prints the memory in use as the loop goes on.",
                       draft->source_name);
    string_list_add(&lines, "./run.sh   # exits 1 while memory grows, and 0 if it does not");
    json_object_foreach ((json_t *)draft->evidence->results, name, result)
        if (evidence_is_control(draft->evidence, result))
            string_list_take(&lines, control_line(result));
    string_list_add(&lines,
                    "PREFIX=/path/to/install ./run.sh   # with another build of the library");
    document_code(page, "sh", &lines);
    document_list(page, &caveats);
    if (strlen(text) <= LONGEST_QUOTED_SOURCE) {
        lines = text_lines(text);
        document_fold(page, "%s", draft->source_name);
        document_code(page, "c", &lines);
        document_end_fold(page);
    }
}

char *issue_text(const struct evidence *evidence, const char *source_name)
{
    struct buffer text;
    struct draft draft = {.evidence = evidence,
                          .source_name = source_name,
                          .page = {buffer_open(&text), MARKUP_MARKDOWN, 2},
                          .grows = query_shows_growth(evidence->finding)};
    struct table platform = platform_table(evidence->finding);
    const char *name;
    json_t *result;

    address(&draft);
    write_title(&draft);
    write_address(&draft);
    write_problem(&draft);
    write_other_runs(&draft);
    json_object_foreach ((json_t *)evidence->results, name, result)
        if (query_is_scan(result))
            write_versions(&draft, result);
    if (source_name)
        write_steps(&draft);
    if (platform.cell_count > 0)
        document_heading(&draft.page, "%s", draft.project->platform);
    document_table(&draft.page, &platform);
    platform_builds(&draft.page, evidence->finding);
    free(draft.holder);
    return buffer_close(&text);
}
