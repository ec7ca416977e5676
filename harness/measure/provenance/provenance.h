/* What a library's maintainers ask about a run, kept in its result so that a bundle can be made on
 * any machine. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_PROVENANCE_H
#define MEMSLOPE_MEASURE_PROVENANCE_PROVENANCE_H

#include <jansson.h>
#include <stdbool.h>

/* Adds to "environment" and "libraries". It runs the libraries' own tools only if the run grew. */
void provenance_add(json_t *result, const char *program);

/* Who and where this process is: what a bundle must leave out. */
json_t *provenance_private(void);

/* Adds how an element of "libraries" was installed and, with `details`, how it was built. */
void provenance_describe_library(json_t *library, bool details);

#endif
