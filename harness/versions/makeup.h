/* What a version was built with and runs on: whatever else may explain a change of verdict. */
#ifndef MEMSLOPE_MAKEUP_H
#define MEMSLOPE_MAKEUP_H

#include "compile/compile.h"

/* `package` is the library whose versions are compared, or NULL for the prefix's outermost. */
json_t *makeup_describe(const char *prefix, const char *package,
                        const struct executable *executable, const json_t *result);

/* The known library that is compared, such as "hdf5"; "" if there is none. */
const char *makeup_subject(const json_t *makeup);

/* An array of sentences. */
json_t *makeup_differences(const json_t *before, const json_t *after);

#endif
