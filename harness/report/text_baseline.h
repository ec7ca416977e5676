/* The baseline's part of the text report. Both do nothing for a run that had no baseline. */
#ifndef MEMSLOPE_TEXT_BASELINE_H
#define MEMSLOPE_TEXT_BASELINE_H

#include "report/terminal.h"

#include <jansson.h>

/* What was recorded for the metric, beside its measurement. A NULL metric gives the heading. */
void text_baseline_cell(struct table *table, const json_t *result, const char *metric);

/* The outcome, the entry that was taken, and each difference. */
void text_baseline(const struct terminal *terminal, const json_t *result);

#endif
