/* What a version was built with and runs on: whatever else may explain a change of verdict. */
#ifndef MEMSLOPE_VERSIONS_SCAN_CONFIGURATION_H
#define MEMSLOPE_VERSIONS_SCAN_CONFIGURATION_H

#include "compile/compile.h"
#include "model/result.h"

struct configuration {
    const char *subject;             /* the library in the table that is compared, or NULL */
    struct named_texts settings;     /* of its build */
    struct named_texts underlying;   /* the versions of the result's other libraries */
    struct named_texts dependencies; /* and of the rest that the program loads */
};

/* `package` is the one whose versions are compared, or NULL for the prefix's outermost library. */
struct configuration configuration_of(const char *prefix, const char *package,
                                      const struct executable *executable,
                                      struct result_libraries libraries);

/* A sentence for each part that differs. */
struct texts configuration_changes(const struct configuration *before,
                                   const struct configuration *after);

#endif
