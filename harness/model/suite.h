/* The tests that a sweep is to run, in CTest's terms. It lives in the pool. */
#ifndef MEMSLOPE_MODEL_SUITE_H
#define MEMSLOPE_MODEL_SUITE_H

#include "model/values.h"

struct suite_test {
    const char *name;
    struct texts command; /* empty if its program was not found */
    const char *folder;   /* NULL for the current one */
    struct texts environment, environment_changes;
    struct texts required_files;
    double timeout; /* of one run; 0 for none */
    bool disabled;

    /* How one run is judged. */
    bool will_fail;
    struct optional skip_status;
    struct texts pass_patterns, fail_patterns, skip_patterns;

    /* When it may run. */
    double processors;
    bool runs_alone;
    struct texts locks, after;
    struct texts needs, sets_up, cleans_up; /* fixtures */
};

struct suite {
    LIST_OF(struct suite_test);
};

/* From what `ctest --show-only=json-v1` prints. */
int suite_read_listing(const char *text, struct suite *suite);

static inline bool suite_test_is_fixture(const struct suite_test *test)
{
    return test->sets_up.count > 0 || test->cleans_up.count > 0;
}

#endif
