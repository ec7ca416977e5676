/* How a command hands over its result. */
#ifndef MEMSLOPE_OUTPUT_H
#define MEMSLOPE_OUTPUT_H

#include "model/result_files.h"
#include "support/status.h"

/* Before any work: would --json be refused? The path may be NULL, or "-" for standard output. */
int output_check(const char *json_path);

/* Whether writing to the path would destroy that file. Either may be NULL. */
bool output_would_replace(const char *path, const char *input);

/* output_check() for a file drawn from results, which must not replace one: `--html *.json` would.
 */
int output_check_spares_results(const char *path, struct texts results);

/* Does nothing without a path. */
int output_json(const struct result_file *file, const char *json_path);

/* That, and the report, which goes to standard error if the JSON takes standard output. */
int output_result(const struct result_file *file, const char *json_path);

/* Fails if anything written to standard output was lost. */
int output_flush(void);

/* Prints the current error. */
void output_error(void);

/* Last of all: says if standard output was lost. No pass stands on that, unless its reader left. */
enum status output_finish(enum status status);

#endif
