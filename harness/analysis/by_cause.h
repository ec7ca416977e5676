/* Many runs, grouped by what grows in them and whose fault that is. No I/O. */
#ifndef MEMSLOPE_ANALYSIS_BY_CAUSE_H
#define MEMSLOPE_ANALYSIS_BY_CAUSE_H

#include "model/sweep.h"

/* A finished result as one test among others, with its own causes. `file` may be "". */
struct sweep_test by_cause_test(const char *name, const char *file, const struct result *result);

/* Whether it is a library's, or may be, and so is the same in whichever test it shows. */
bool by_cause_is_shared(const struct cause *cause, enum party party);

/* A finished sweep of these tests, without a baseline or a status. It shares them. */
struct sweep *by_cause_group(struct sweep_tests tests);

#endif
