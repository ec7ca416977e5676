/* One version: installed, compiled against and measured, or read back from the cache. */
#ifndef MEMSLOPE_STEP_H
#define MEMSLOPE_STEP_H

#include "versions/origin.h"

/* What is the same for every version. */
struct bench {
    struct origin *origin;
    const struct test_case *test;
    const struct measure_options *options;
    uint64_t options_key;
    bool fresh; /* take no measurement from the cache */
};

struct step {
    char *version, *label; /* the label is set once it has been tried */
    json_t *result;        /* NULL if it was not measured */
    json_t *makeup;
    char *reason; /* why it is undecided; NULL if it is decided */
    bool misused; /* `run` would have exited with STATUS_USAGE */
    bool cached, brief, confirmed;
};

/* How a version is measured. Each way is cached apart. */
struct attempt {
    double budget; /* 0 for the options' own */
    int repeat;    /* above 0 for an independent rerun */
};

/* Replaces what the step holds. */
void step_measure(struct step *step, const struct bench *bench, struct attempt attempt);

/* Leaves only its version. */
void step_reset(struct step *step);

static inline bool step_is_decided(const struct step *step)
{
    return step->result && !step->reason;
}

const char *step_verdict(const struct step *step);

/* A gated metric's slope if it grows, else 0. */
double step_growth(const struct step *step, const char *metric);

#endif
