#include "bundle/issue.h"

#include "bundle/script.h"
#include "compile/languages.h"
#include "model/libraries.h"
#include "report/escape.h"
#include "report/render/markup.h"
#include "report/sections/sections.h"
#include "report/summary.h"
#include "report/words/blame.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"
#include "support/buffer.h"

enum { MOST_SITES = 3, LONGEST_QUOTED_SOURCE = 16000 };

struct draft {
    const struct subject *subject;
    const struct result *run;
    const char *holder; /* NULL if no library is to answer */
    const char *tracker, *problem_heading, *platform_heading;
    bool grows;
};

/* A project's own template gives the headings. */
static struct draft draft_for(const struct subject *subject)
{
    const struct result_library *known;
    struct draft draft = {subject,
                          subject->run,
                          subject_holder(subject, &known),
                          .problem_heading = "The problem",
                          .platform_heading = "Environment",
                          .grows = result_shows_growth(subject->run)};
    const struct library_spec *spec = known ? library_named(known->name) : NULL;

    if (spec && spec->upstream.tracker) {
        draft.tracker = spec->upstream.tracker;
        draft.problem_heading = spec->upstream.problem;
        draft.platform_heading = spec->upstream.platform;
    }
    return draft;
}

/* " under H5Dread", or "" for a call without a name. */
static const char *under(const char *entry)
{
    return *entry && !strstr(entry, "+0x") ? pool_printf(" under %s", site_function_text(entry))
                                           : "";
}

/* Where a caller holds on to something, the call that allocates may well be innocent. */
static const char *cause_of(const struct result *run, const struct result_site *site)
{
    const struct result_finding *left = result_left_handles(run, NULL);

    if (left)
        return pool_printf(
            "%s leaves %s%s%s",
            left->party == PARTY_INTERMEDIARY ? pool_printf("%s, which", under(left->entry))
                                              : ", as the program",
            blame_handles_text(run, left), *left->created_by ? " from " : "", left->created_by);
    FOR_EACH (finding, run->blame)
        if (finding->evidence == EVIDENCE_KEPT_OBJECTS && *finding->held_by)
            return pool_printf(" in %s", finding->held_by);
    FOR_EACH (finding, run->blame)
        if (finding->party == PARTY_CALLER && finding->evidence != EVIDENCE_HANDLES)
            return finding->evidence == EVIDENCE_UNRECEIVED_MESSAGES
                       ? ", as the program's messages are not received"
                       : ", as the program's receives are not matched";
    if (site_is_in_program(site) && *site->caller->function)
        return pool_printf(" in the program's %s", site_function_text(site->caller->function));
    return site ? under(site->entry) : "";
}

/* Memory is what a reader knows the problem by, even where a count decides the verdict. */
static const struct result_metric *title_metric(const struct result *run,
                                                const struct result_site *site)
{
    const struct result_metric *own = site ? result_metric(run, site->metric) : NULL;
    const struct result_metric *heap = result_metric(run, "heap");

    if (metric_grows(own) && metric_has_unit(own, "bytes"))
        return own;
    return metric_grows(heap) ? heap : result_deciding_metric(run);
}

static void write_title(struct document *page, const struct draft *draft)
{
    const struct result *run = draft->run;
    const struct result_site *site = subject_top_site(draft->subject);
    const struct result_metric *metric = title_metric(run, site);
    const char *lead = draft->holder ? pool_printf("%s: ", draft->holder) : "";

    if (draft->grows)
        document_heading(page, "%s%s grows %s%s", lead, metric->name,
                         sentence_rate(run, metric->unit, metric->slope), cause_of(run, site));
    else
        document_heading(page, "%sno growth was established", lead);
}

static void write_address(struct document *page, const struct draft *draft)
{
    const struct result *run = draft->run;
    const char *uncounted = run->blame.count > 0 ? blame_uncounted_clause(run->blame.items) : NULL;

    if (!uncounted && run->blame.count > 0)
        uncounted = blame_open_files_clause(run, run->blame.items);
    if (!draft->grows)
        document_paragraph(page, TONE_STRONG, "This run is %s, so it shows no bug to report.",
                           verdict_words[draft->run->verdict]);
    else if (subject_blames_caller(draft->subject))
        document_paragraph(page, TONE_STRONG,
                           "The evidence points at the caller, not at %s. Check the program before "
                           "filing this.",
                           draft->holder ? draft->holder : "a library");
    else if (uncounted)
        document_paragraph(page, TONE_STRONG, "Check the program before filing this: %s.",
                           uncounted);
    else if (draft->holder)
        document_paragraph(page, TONE_PLAIN, "For the maintainers of %s%s", draft->holder,
                           draft->tracker ? pool_printf(": %s", draft->tracker) : ".");
    if (draft->grows && draft->holder && draft->run->sites.count == 0)
        document_paragraph(page, TONE_PLAIN,
                           "No stack was recorded for the growth, so nothing shows that %s holds "
                           "it, beyond its being the library that the program calls.",
                           draft->holder);
}

static void write_problem(struct document *page, const struct draft *draft)
{
    const struct result *run = draft->run;
    const struct summary summary = summary_of_run(run);

    document_heading(page, "%s", draft->problem_heading);
    document_paragraph(page, TONE_STRONG, "%s.", summary.sentence);
    section_until_then(page, run);
    document_paragraphs(page, TONE_FAINT, summary.details);
    if (draft->grows && draft->holder && run->blame.count == 0)
        document_paragraph(page, TONE_PLAIN,
                           "No counter watched what the program holds of %s, so only its source "
                           "can show that it releases everything.",
                           draft->holder);
    if (run->options.quarantine > 0)
        document_paragraph(page, TONE_PLAIN,
                           "It was measured with freed heap addresses held back from reuse, as "
                           "they are by chance in a larger program.");
    section_metric_table(page, run);
    section_breakdown(page, run);
    if (draft->grows) {
        document_heading(page, "Expected behavior");
        document_paragraph(page, TONE_PLAIN,
                           "Memory levels off, however many times the loop runs.");
    }
    if (run->sites.count > 0)
        document_heading(page, "Where it grows");
    section_steepest_sites(page, run, MOST_SITES);
}

static void add_run_row(struct table *table, const char *role, const struct result *run)
{
    const struct summary summary = summary_of_run(run);
    struct texts libraries = {0};

    FOR_EACH (library, run->libraries)
        texts_add(&libraries, "%s %s", library_title(library->name), library->version);
    TABLE_ROW(table, role, sentence_command(run), texts_join(libraries, ", "),
              pool_printf("%s: %s", summary.word, summary.sentence));
}

static void write_other_runs(struct document *page, const struct subject *subject)
{
    struct table *table = NULL;

    FOR_EACH (file, subject->files) {
        if (file == subject->file || file->scan)
            continue;
        if (!table) {
            document_heading(page, "Controls and other runs");
            table = document_table(page);
            TABLE_ROW(table, "run", "command", "libraries", "verdict");
            add_run_row(table, "this report", subject->run);
        }
        add_run_row(table, subject_has_control(subject, file) ? "control" : file->name, file->run);
    }
}

static void write_versions(struct document *page, const struct scan *scan)
{
    struct texts edges = {0};

    FOR_EACH (boundary, scan->boundaries)
        texts_add(&edges,
                  boundary->kind == BOUNDARY_FIXED
                      ? "Last bad version: %s. First good version: %s."
                      : "Last good version: %s. First bad version: %s.",
                  boundary->before, boundary->after);
    document_heading(page, "Affected versions");
    document_list(page, edges);
    section_boundaries(page, scan);
    section_versions(page, scan);
}

static struct texts commands_of(const struct subject *subject)
{
    struct texts lines = {0};

    texts_add(&lines, "./run.sh   # exits 1 while memory grows, and 0 if it does not");
    FOR_EACH (file, subject->files) {
        if (!subject_has_control(subject, file))
            continue;

        const char *words = escape_shell_words(texts_from(file->run->command, 1));
        texts_add(&lines, "./run.sh %s   # the control: exits 0", *words ? words : "--");
    }
    texts_add(&lines, "PREFIX=/path/to/install ./run.sh   # with another build of the library");
    return lines;
}

static void write_steps(struct document *page, const struct subject *subject,
                        const char *source_name)
{
    const char *source = subject->run->source->text;
    const struct language *language = language_of(subject->run->source->name);

    document_heading(page, "Steps to reproduce");
    document_paragraph(page, TONE_PLAIN,
                       "Unpack the attached archive. Its run.sh %s %s with only %s, and prints the "
                       "memory in use as the loop goes on.",
                       language->kind == LANGUAGE_PYTHON ? "runs" : "builds", source_name,
                       language->kind == LANGUAGE_PYTHON
                           ? "Python, the packages that it imports and a C compiler"
                           : "a compiler and the library");
    if (subject->run->options.repeat)
        document_paragraph(page, TONE_PLAIN,
                           "Each iteration is one run of its main(), all in one process. Between "
                           "two, the program's own variables are put back, and the libraries are "
                           "not shut down.");
    document_code(page, "sh", commands_of(subject));
    document_list(page, script_caveats(subject));
    if (strlen(source) <= LONGEST_QUOTED_SOURCE) {
        struct string_list lines = text_lines(source);
        document_code(document_fold(page, source_name), language->name, texts_of_list(&lines));
        string_list_free(&lines);
    }
}

const char *issue_text(const struct subject *subject, const char *source_name)
{
    const struct draft draft = draft_for(subject);
    struct document page = {MEDIUM_MARKDOWN, .level = 1};
    struct buffer text;

    write_title(&page, &draft);
    page.level++;
    write_address(&page, &draft);
    write_problem(&page, &draft);
    write_other_runs(&page, subject);
    FOR_EACH (file, subject->files)
        if (file->scan)
            write_versions(&page, file->scan);
    if (source_name)
        write_steps(&page, subject, source_name);
    section_with_heading(&page, draft.platform_heading, section_platform, subject->run);
    section_builds(&page, subject->run);
    markdown_render(buffer_open(&text), &page);
    return pool_keep(buffer_close(&text));
}
