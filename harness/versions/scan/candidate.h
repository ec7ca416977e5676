/* One version in a scan: installed, compiled against and measured, or read back from the cache. */
#ifndef MEMSLOPE_VERSIONS_SCAN_CANDIDATE_H
#define MEMSLOPE_VERSIONS_SCAN_CANDIDATE_H

#include "versions/origin/origin.h"
#include "versions/scan/configuration.h"

/* What is the same for every version. */
struct scan_setup {
    struct origin *origin;
    const struct test_case *test;
    const struct measure_options *options;
    bool fresh; /* take no result from the cache */
};

struct scan_candidate {
    const char *version, *label; /* the label is set once it has been tried */
    const struct result *result; /* NULL if it was not measured */
    struct configuration configuration;
    const char *reason; /* why it is undecided; NULL if it is decided */
    bool misused;       /* `run` would have exited with STATUS_USAGE */
    bool cached, brief, confirmed;
};

/* How a run departs from the options. Each variant is cached apart. */
struct run_variant {
    double budget; /* 0 for the options' own */
    int repeat;    /* above 0 for an independent rerun */
};

/* Replaces all that it holds but its version. */
void candidate_measure(struct scan_candidate *candidate, const struct scan_setup *setup,
                       struct run_variant variant);

static inline bool candidate_is_decided(const struct scan_candidate *candidate)
{
    return candidate->result && !candidate->reason;
}

enum verdict candidate_verdict(const struct scan_candidate *candidate);

/* A gated metric's slope if it grows, else 0. */
double candidate_growth(const struct scan_candidate *candidate, const char *metric);

/* The metric whose growth differs most between two growing versions, or NULL if none does much. */
const char *candidate_changed_metric(const struct scan_candidate *a,
                                     const struct scan_candidate *b);

#endif
