/* The headers of a case's own that the compiler finds only through --cflags. */
#ifndef MEMSLOPE_COMPILE_HEADERS_H
#define MEMSLOPE_COMPILE_HEADERS_H

#include "compile/source_file.h"

/* Adds them to a result's "source" as "searched_headers", and what they include to its "needs". */
void case_headers_add(json_t *json, const struct case_file *source, const char *cflags);

#endif
