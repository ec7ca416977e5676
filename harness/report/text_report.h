/* A result, for a person at a terminal or in a CI log. */
#ifndef MEMSLOPE_TEXT_REPORT_H
#define MEMSLOPE_TEXT_REPORT_H

#include "report/terminal.h"

#include <jansson.h>

/* One line with the verdict and what qualifies it; for a run that failed or was skipped, why. */
void text_report_headline(const struct terminal *terminal, const json_t *result);

/* The rest: the plot, the tables, the baseline and the notes. */
void text_report_body(const struct terminal *terminal, const json_t *result);

/* A row for each metric. Every kind of report shows this table. */
struct table text_metric_table(const json_t *result);

/* The whole report of each of these named results, from results_read(). */
void text_report_write(FILE *stream, const json_t *results);

#endif
