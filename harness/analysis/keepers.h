/* Who keeps the Python objects that grow: the script, or a package. See docs/reference/python.md.
 */
#ifndef MEMSLOPE_ANALYSIS_KEEPERS_H
#define MEMSLOPE_ANALYSIS_KEEPERS_H

#include "model/result.h"

/* Whether a Python package or extension allocates there, and no C library under it. */
bool keepers_is_in_package(const struct result_site *site);

/* Adds findings, after those about handles, which it may put down to a package. */
void keepers_blame(struct result *result);

#endif
