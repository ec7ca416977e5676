/* What `sweep` found, and its baseline. Like a result, it lives in the pool and has no NULL text.
 */
#ifndef MEMSLOPE_MODEL_SWEEP_H
#define MEMSLOPE_MODEL_SWEEP_H

#include "model/result.h"

/* Why a test was not measured. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_FAILS, /* even when it is run once, without the tracker */
    OBSTACLE_UNREPEATABLE,
    OBSTACLE_SKIPPED,
    OBSTACLE_FIXTURE, /* it only serves other tests */
    OBSTACLE_NOT_REACHED,
};

/* A cause, with whose fault it is and the tests that grow through it. */
struct sweep_cause {
    struct cause cause; /* with the slope of the steepest test */
    double lowest_slope;
    const char *unit, *step;
    const char *name; /* without stacks: that of the descriptors or mappings, if one grows */
    enum party party;
    const char *through; /* PARTY_INTERMEDIARY: that library */
    bool behind_handles; /* PARTY_UNKNOWN: it is held, and each test leaves handles there */
    struct texts tests;  /* the smallest first */
    const char *file;    /* the smallest test's own result */
    const struct result_site *site; /* in that; may be NULL */

    /* Beside a baseline. */
    enum outcome outcome;
    const char *reason, *link;
};

struct sweep_causes {
    LIST_OF(struct sweep_cause);
};

struct sweep_test {
    const char *name;
    enum verdict verdict;
    enum obstacle obstacle;
    const char *reason; /* why it was not measured, or is inconclusive */
    double iterations, seconds;
    const char *file, *log; /* its own result, and what it printed */
    enum outcome outcome;
    struct texts differences; /* from the baseline */
    bool needs_attention;

    /* These are not stored. */
    struct sweep_causes causes; /* its own */
    struct named_texts libraries;
    double pass_seconds;
    bool has_source; /* so its bundle has a run.sh */
};

struct sweep_tests {
    LIST_OF(struct sweep_test);
};

struct sweep_comparison {
    enum outcome outcome;
    const char *file;
    struct texts remarks;
};

struct sweep {
    int format;
    enum verdict verdict; /* the worst that was measured; failed if none was */
    struct named_texts libraries;
    struct sweep_causes causes; /* the libraries' first, the tests' own last */
    struct sweep_tests tests;
    struct texts notes;
    const struct sweep_comparison *baseline; /* may be NULL */
    struct optional status;
};

/* As result_finish(). */
void sweep_finish(struct sweep *sweep);

static inline bool sweep_test_is_measured(const struct sweep_test *test)
{
    return test->verdict <= VERDICT_GROWING;
}

/* ---- What a worker leaves for the sweep, and for the one that resumes it ---- */

struct sweep_step {
    const char *key; /* of all that the outcome depends on */
    struct sweep_test test;
};

int sweep_step_read(const char *path, struct sweep_step *step);
int sweep_step_write(const char *path, const struct sweep_step *step);

/* ---- The baseline of a whole suite ---- */

struct test_slope {
    const char *name;
    double slope;
};

struct known_cause {
    const char *reason, *link; /* written by hand */
    struct cause cause;        /* without its slope; its place is only the file */
    enum party party;
    struct {
        LIST_OF(struct test_slope);
    } tests;
};

/* What is known of a suite under one MPI, or none. */
struct known_suite {
    struct named_texts libraries;
    struct {
        LIST_OF(struct known_cause);
    } causes;
    struct texts tests; /* all that were measured */
};

struct sweep_baseline {
    int64_t format;
    struct measure_options options; /* the stored ones */
    struct tolerances tolerances;
    struct {
        LIST_OF(struct known_suite);
    } sweeps;
};

#endif
