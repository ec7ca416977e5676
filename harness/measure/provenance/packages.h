/* The Python packages that a process uses, as libraries with versions. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_PACKAGES_H
#define MEMSLOPE_MEASURE_PROVENANCE_PACKAGES_H

#include "model/result.h"
#include "symbols/symbols.h"

/* Unless it is listed already. `file` is any of the package's. */
void packages_add(struct result_libraries *libraries, const char *package, const char *file);

/* Of the selected record: those that the script imports, and those on a stack that keeps rising. */
void packages_add_used(struct result_libraries *libraries, struct symbols *symbols, bool grows);

#endif
