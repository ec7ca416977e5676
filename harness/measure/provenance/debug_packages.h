/* Which package would put names on the frames of a stripped library. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_DEBUG_PACKAGES_H
#define MEMSLOPE_MEASURE_PROVENANCE_DEBUG_PACKAGES_H

#include "model/result.h"
#include "symbols/symbols.h"

/* For the modules in which the result's main sites have frames without names. It asks dpkg or rpm.
 */
void debug_packages_add(struct result *result, const struct symbols *symbols);

#endif
