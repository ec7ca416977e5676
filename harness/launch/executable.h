/* What can be told about a program without running it. */
#ifndef MEMSLOPE_EXECUTABLE_H
#define MEMSLOPE_EXECUTABLE_H

#include "support/text.h"

/* Why the loader would not preload the tracker into this file, or NULL if it is not known to. */
const char *executable_preload_obstacle(const char *path);

/* The paths of the libraries that it, or a shared library, would load here. A script has none. */
void executable_libraries(const char *path, struct string_list *libraries);

/* Whether the file imports a way to load a library or to start a program, or is no ELF file. */
bool executable_may_load_more(const char *path);

/* The highest N of the versions GLIBC_2.N that the file needs or, for libc, has. 0 if unknown. */
int executable_glibc_release(const char *path);

#endif
