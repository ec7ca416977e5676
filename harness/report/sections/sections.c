#include "report/sections/sections.h"

#include "report/summary.h"

enum { NOWHERE, LAST_PLACE = 99 };

/* A medium shows its sections from the lowest place to the highest. */
static const struct section {
    run_section *write;
    int terminal, html, markdown;
    const char *heading; /* on a page; without one, it goes on under the last */
    bool needs_metrics;  /* it is only written if result_deciding_metric() finds one */
} sections[] = {
    /* clang-format off */
    {section_until_then,        5,       5,       5,       NULL,                  false},
    {section_timeline,          NOWHERE, 6,       NOWHERE, NULL,                  false},
    {section_peak,              18,      17,      17,      "The peak",            false},
    {section_stripped,          19,      18,      18,      NULL,                  false},
    {section_site_lines,        10,      NOWHERE, NOWHERE, NULL,                  true},
    {section_lead_series,       25,      10,      NOWHERE, NULL,                  true},
    {section_stages,            12,      12,      12,      "Stages",              true},
    {section_site_stacks,       NOWHERE, 15,      15,      "Where it grows",      false},
    {section_suppressed_stacks, NOWHERE, 20,      20,      "Suppressed growth, "
                                                           "left out of the verdict", false},
    {section_baseline,          90,      25,      25,      "Baseline",            false},
    {section_metric_table,      30,      30,      30,      "Metrics",             true},
    {section_breakdown,         15,      35,      35,      NULL,                  true},
    {section_notes,             70,      40,      40,      NULL,                  true},
    {section_exact_measurement, 72,      42,      42,      NULL,                  true},
    {section_other_series,      NOWHERE, 45,      NOWHERE, NULL,                  true},
    {section_one_time_costs,    50,      50,      50,      "Memory that is kept", true},
    {section_ranks,             20,      55,      55,      "Ranks",               true},
    {section_phases,            60,      60,      60,      "Phases",              true},
    {section_platform,          NOWHERE, 80,      80,      "Environment",         false},
    {section_builds,            NOWHERE, 85,      NOWHERE, NULL,                  false},
    {section_footer,            80,      NOWHERE, NOWHERE, NULL,                  true},
    /* clang-format on */
};

static int place_of(const struct section *section, enum medium medium)
{
    if (medium == MEDIUM_TERMINAL)
        return section->terminal;
    return medium == MEDIUM_HTML ? section->html : section->markdown;
}

void section_with_heading(struct document *document, const char *heading, run_section *write,
                          const struct result *result)
{
    const size_t start = document->count;

    if (heading)
        document_heading(document, "%s", heading);
    write(document, result);
    if (heading && document->count == start + 1)
        document->count = start;
}

static void write_run(struct document *document, const struct result *result)
{
    const bool has_metrics = result_deciding_metric(result);

    for (int place = NOWHERE + 1; place <= LAST_PLACE; place++)
        for (const struct section *at = sections; at < sections + COUNT_OF(sections); at++)
            if (place_of(at, document->medium) == place && (has_metrics || !at->needs_metrics))
                section_with_heading(document, at->heading, at->write, result);
}

/* A scan keeps one version's result whole. A terminal shows only where that grows. */
static void write_kept_sites(struct document *document, const struct scan *scan)
{
    const struct scan_version *kept = LIST_FIND(scan->versions, scan->result_version);

    if (!result_shows_growth(scan->result) || scan->result->sites.count == 0)
        return;
    document_gap(document);
    document_line(document, 1, TONE_FAINT,
                  "In %s:", kept ? version_label(kept) : scan->result_version);

    const size_t first = document->count;
    section_site_lines(document, scan->result);
    document->items[first].spaced = false;
}

static void write_kept_run(struct document *document, const struct scan *scan)
{
    const struct summary summary = summary_of_run(scan->result);

    document_heading(document, "In %s", scan->result_version);
    document_paragraph(document, TONE_STRONG, "%s: %s", summary.word, summary.sentence);
    document_paragraphs(document, TONE_FAINT, summary.details);
    write_run(document, scan->result);
}

void sections_write(struct document *document, const struct result_file *file)
{
    if (file->sweep) {
        section_sweep(document, file->sweep);
        return;
    }
    if (!file->scan) {
        write_run(document, file->run);
        return;
    }
    section_versions(document, file->scan);
    if (document->medium == MEDIUM_TERMINAL)
        write_kept_sites(document, file->scan);
    else if (file->run)
        write_kept_run(document, file->scan);
}
