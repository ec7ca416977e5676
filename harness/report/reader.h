/* Result files, checked so that no report has to doubt them. */
#ifndef MEMSLOPE_REPORT_READER_H
#define MEMSLOPE_REPORT_READER_H

#include "support/text.h"

#include <jansson.h>

/* NULL with an error. Every key and text is printable, except a source's text and headers. */
json_t *result_read(const char *path);

/*
 * An object with a result for each path, in order and under a short name; or NULL with an error.
 * A folder stands for its .json files, and "-" for standard input.
 */
json_t *results_read(const struct string_list *paths);

#endif
