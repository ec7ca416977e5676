/* What a page says first. */
#ifndef MEMSLOPE_SUMMARY_H
#define MEMSLOPE_SUMMARY_H

#include "report/page/document.h"

#include <jansson.h>

struct summary {
    const char *word; /* the verdict, "scan" or "bisect"; it lives as long as the result */
    enum tone tone;
    char *sentence;
    struct string_list details;
};

struct summary summary_of(const json_t *result);
void summary_write_details(const struct document *document, const struct summary *summary);
void summary_free(struct summary *summary);

/* Of several results: "2 of 24 results need attention". The details count the verdicts. */
struct summary summary_of_all(const json_t *results);

/* The same results from those that need attention to the skipped, for the caller to release. */
json_t *results_by_urgency(const json_t *results);

#endif
