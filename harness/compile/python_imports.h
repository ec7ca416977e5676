/* What a script imports, from its text alone: no interpreter may be installed yet. */
#ifndef MEMSLOPE_COMPILE_PYTHON_IMPORTS_H
#define MEMSLOPE_COMPILE_PYTHON_IMPORTS_H

#include "compile/source_file.h"

/* Sets `local_headers` to the modules beside it, and `imports` to the packages that it needs. */
void python_scan(struct case_file *source);

/* conda-forge's name for the package that has this module. */
const char *python_package_of(const char *module);

#endif
