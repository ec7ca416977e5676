/* Where things are in an installed prefix. Paths are in the pool; NULL is "not there". */
#ifndef MEMSLOPE_COMPILE_PREFIX_H
#define MEMSLOPE_COMPILE_PREFIX_H

#include "support/pool.h"

/* Those of lib64, lib and lib/MULTIARCH that exist; with none, the prefix itself. */
struct texts prefix_library_folders(const char *prefix);

/* The files with that suffix in those folders, or below each, as in "/pkgconfig". */
struct texts prefix_library_files(const char *prefix, const char *below, const char *suffix);

/* The file that -lNAME would take from it. */
const char *prefix_find_library(const char *prefix, const char *name);

/* The folder to give to -I for this header: include, or a folder in it, as include/libxml2. */
const char *prefix_find_header(const char *prefix, const char *header);

/* The NAME of each libNAME.so and libNAME.a. */
struct texts prefix_library_names(const char *prefix);

/* Is the file in the prefix, or the very file that a link of its name there leads to? */
bool prefix_holds_library(const char *prefix, const char *path);

#endif
