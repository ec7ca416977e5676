/* How a command hands over its result. */
#ifndef MEMSLOPE_OUTPUT_H
#define MEMSLOPE_OUTPUT_H

#include "support/text.h"

#include <jansson.h>

/* Before any work: would --json be refused? The path may be NULL, or "-" for standard output. */
int output_check(const char *json_path);

/* The same for a file drawn from results, which must not replace one: `--html *.json` would. */
int output_check_spares_results(const char *path, const struct string_list *results);

/* Prints the report, and writes the JSON if there is a path. With "-", text goes to standard error.
 */
int output_result(const json_t *result, const char *json_path);

/* Prints the current error. */
void output_error(void);

#endif
