/* Makes a script ready to run: chooses its interpreter, and where that looks for packages. */
#ifndef MEMSLOPE_COMPILE_PYTHON_H
#define MEMSLOPE_COMPILE_PYTHON_H

#include "compile/compile.h"

/* It has "#!" and may be executed, so it names its own interpreter. */
bool python_starts_itself(const char *path);

/* As compile_case(). */
int python_prepare(const struct case_file *source, const struct compile_options *options,
                   const char *prefix, struct executable *executable);

#endif
