/* Where a sweep's tests come from. */
#ifndef MEMSLOPE_SWEEP_GATHER_H
#define MEMSLOPE_SWEEP_GATHER_H

#include "model/suite.h"

/* CTest's own options. */
struct ctest_request {
    const char *folder, *configuration;
    const char *include, *exclude;
    struct texts labels, excluded_labels;
};

bool ctest_request_filters(const struct ctest_request *request);

/* Each finds at least one test, or fails. Their names differ. */
int gather_from_ctest(const struct ctest_request *request, struct suite *suite);
int gather_programs(struct texts paths, struct suite *suite);

#endif
