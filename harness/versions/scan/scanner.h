/* A `scan` or `bisect` under way: the versions tried, and the boundaries found among them. */
#ifndef MEMSLOPE_VERSIONS_SCAN_SCANNER_H
#define MEMSLOPE_VERSIONS_SCAN_SCANNER_H

#include "model/scan.h"
#include "versions/scan/candidate.h"
#include "versions/scan/halving.h"

/* Oldest first. One candidate may be in several lists. */
struct candidates {
    LIST_OF(struct scan_candidate *);
};

/* Which versions count as bad: those where the metric grows faster than the slope. */
struct criterion {
    const char *metric; /* NULL for any */
    double slope;
};

struct scanner {
    struct scan_setup setup;
    struct candidates all;
    struct criterion criterion;
    struct scan_boundaries boundaries;
    struct texts notes;
    const char *obstacle; /* why no more versions can be tried, or NULL */
};

struct scanner scanner_begin(struct scan_setup setup, double slope_above);

/* Those of these versions. New ones join the scanner's own before `next`, or with NULL, last. */
struct candidates scanner_candidates(struct scanner *scanner, struct texts versions,
                                     const struct scan_candidate *next);

/* By an interrupt or an obstacle. */
bool scanner_is_stopped(const struct scanner *scanner);

/* candidate_measure(), and a line of progress that starts with `lead`. */
void scanner_try(struct scanner *scanner, struct scan_candidate *candidate,
                 struct run_variant variant, const char *lead);

/* Whether this metric, which may be NULL, is enough to put its version on the bad side. */
bool scanner_is_bad(const struct scanner *scanner, const struct result_metric *metric);

enum side scanner_side(const struct scanner *scanner, const struct scan_candidate *candidate);

void scanner_add_boundary(struct scanner *scanner, struct candidates line, size_t before,
                          size_t after);

/* Each returns STATUS_PASS if it has an answer, and else STATUS_INCONCLUSIVE or STATUS_USAGE. */
enum status scanner_scan(struct scanner *scanner);
enum status scanner_bisect(struct scanner *scanner);

/* What it found. It is finished. */
const struct scan *scanner_summary(const struct scanner *scanner, enum scan_kind kind,
                                   enum status status);

#endif
