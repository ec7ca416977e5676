/* Whose a file of a Python program is, as told by its path. See docs/reference/python.md. */
#ifndef MEMSLOPE_SYMBOLS_PYTHON_FILES_H
#define MEMSLOPE_SYMBOLS_PYTHON_FILES_H

#include "symbols/trace.h"

/*
 * For a source file, or a native module of a process that runs Python. It needs the name and the
 * path, and sets what says whose the module is. Returns `package` for the caller to free, or NULL.
 */
char *python_file_classify(struct module *module);

/* By the name of a native module in such a process. */
bool python_file_is_extension(const char *name);

/* What follows the innermost folder of installed packages in the path, or NULL. */
const char *python_file_within_packages(const char *path);

#endif
