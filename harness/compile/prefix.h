/* Where things are in an installed prefix. The caller frees each path; NULL is "not there". */
#ifndef MEMSLOPE_COMPILE_PREFIX_H
#define MEMSLOPE_COMPILE_PREFIX_H

#include "support/text.h"

/* Those of lib64, lib and lib/MULTIARCH that exist; with none, the prefix itself. */
void prefix_library_folders(const char *prefix, struct string_list *folders);

/* The file that -lNAME would take from it. */
char *prefix_find_library(const char *prefix, const char *name);

/* The folder to give to -I for this header: include, or a folder in it, as include/libxml2. */
char *prefix_find_header(const char *prefix, const char *header);

/* The NAME of each libNAME.so and libNAME.a. */
void prefix_library_names(const char *prefix, struct string_list *names);

/* Is the file in the prefix, or the very file that a link of its name there leads to? */
bool prefix_holds_library(const char *prefix, const char *path);

#endif
