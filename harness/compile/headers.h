/* The headers of a case's own that the compiler finds only through --cflags. */
#ifndef MEMSLOPE_COMPILE_HEADERS_H
#define MEMSLOPE_COMPILE_HEADERS_H

#include "compile/source_file.h"
#include "model/result.h"

/* From its `cflags`, sets `searched_headers`, and the `needs` of those and of the file. */
void headers_gather(struct result_source *source, const struct case_file *file);

#endif
