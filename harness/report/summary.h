/* What a report says first. It lives in the pool. */
#ifndef MEMSLOPE_SUMMARY_H
#define MEMSLOPE_SUMMARY_H

#include "model/result_files.h"
#include "report/document.h"

struct summary {
    const char *word; /* the verdict, "scan" or "bisect" */
    enum tone tone;   /* of that word, on a page */
    const char *sentence;
    struct texts details;
};

struct summary summary_of(const struct result_file *file);
struct summary summary_of_run(const struct result *result);

/* The deciding metric; or `rss`, though it is not gated, where it dwarfs that. It may be NULL. */
const struct result_metric *summary_lead_metric(const struct result *result);

/* Of several results: "2 of 24 results need attention". The details count the verdicts. */
struct summary summary_of_all(struct result_files files);

/* The outcome beside its baseline, or "". */
const char *summary_outcome(const struct result_file *file);

/* From those that need attention to the skipped. */
struct result_files files_by_urgency(struct result_files files);

#endif
