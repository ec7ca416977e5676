/* The parts of a report, under its verdict. Each adds nothing if it has nothing to say. */
#ifndef MEMSLOPE_SECTIONS_H
#define MEMSLOPE_SECTIONS_H

#include "model/result_files.h"
#include "report/document.h"

/* All that the document's medium shows of a run or a scan, in that medium's order. */
void sections_write(struct document *document, const struct result_file *file);

/* A row of the table in sections.c. */
typedef void run_section(struct document *document, const struct result *result);

/* metrics.c */
run_section section_until_then, section_lead_series, section_other_series;
run_section section_metric_table, section_breakdown, section_notes;

/* sites.c: a line or three for each site, then with its stack. */
run_section section_site_lines, section_site_stacks, section_suppressed_stacks;
void section_steepest_sites(struct document *document, const struct result *result, size_t most);
void section_site_stack(struct document *document, const struct result_site *site); /* folded */

/* peak.c */
run_section section_timeline, section_peak, section_stripped;

/* costs.c */
run_section section_one_time_costs, section_allocations;

/* baseline.c. Its column of the metric table has what was recorded for each. */
run_section section_baseline;
void section_baseline_cell(struct table *table, const struct recorded_metric *recorded,
                           const char *unit);

run_section section_ranks, section_phases;

/* job.c */
run_section section_stages, section_exact_measurement;

/* platform.c. A logged series has none. */
run_section section_platform, section_builds, section_footer;

/* Its causes, the tests that gave no answer, and its baseline. */
void section_sweep(struct document *document, const struct sweep *sweep);

/* Each boundary with its warnings, or why there is none; and the notes. */
void section_boundaries(struct document *document, const struct scan *scan);

/* The versions, and why any was not decided. */
void section_versions(struct document *document, const struct scan *scan);

static inline const char *version_label(const struct scan_version *version)
{
    return *version->label ? version->label : version->version;
}

/* Writes the section, under this heading unless it has nothing to say. */
void section_with_heading(struct document *document, const char *heading, run_section *write,
                          const struct result *result);

#endif
