/* Every report that can be drawn from results. */
#ifndef MEMSLOPE_REPORT_H
#define MEMSLOPE_REPORT_H

#include "model/result_files.h"

#include <stdio.h>

/* For a person at a terminal or in a CI log. Why a run failed goes to `errors`. */
void text_report_print(FILE *stream, FILE *errors, const struct result_file *file);
void text_report_write(FILE *stream, struct result_files files);

/* One file with no script, that fetches nothing. */
void html_write(FILE *stream, struct result_files files);

/* For a pull request or a CI job's summary. */
void markdown_write(FILE *stream, struct result_files files);

/* A row for each point of each series. For scans alone, each version; for sweeps, each test. */
void csv_write(FILE *stream, struct result_files files);

/* A line for each growing stack, as flamegraph.pl and speedscope read them. */
void folded_write(FILE *stream, struct result_files files);

/* A test case for each result, or for each test of a sweep. */
void junit_write(FILE *stream, struct result_files files);

/*
 * If CTest started this process, prints the result's figures as tags that it passes on to CDash.
 * If the result needs attention, also writes an HTML report in the current folder, and attaches it.
 */
void ctest_announce(FILE *stream, const struct result *result);

#endif
