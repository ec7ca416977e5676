/* Where and how a result was measured. */
#ifndef MEMSLOPE_PLATFORM_H
#define MEMSLOPE_PLATFORM_H

#include "report/page/document.h"

#include <jansson.h>

/* The libraries, the system, the command and the options, a row each. Empty for a logged series. */
struct table platform_table(const json_t *result);

/* What each library says of its own build, folded away. */
void platform_builds(const struct document *document, const json_t *result);

/* The name that a library's makers use: "HDF5" for "hdf5". */
const char *platform_library_title(const char *name);

#endif
