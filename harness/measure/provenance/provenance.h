/* What a library's maintainers ask about a run, kept in its result so that a bundle can be made on
 * any machine. See docs/reference/result.md. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_PROVENANCE_H
#define MEMSLOPE_MEASURE_PROVENANCE_PROVENANCE_H

#include "model/result.h"

/* Adds to its environment and libraries. It runs the libraries' own tools only if the run grew. */
void provenance_add(struct result *result, const char *program);

/* Who and where this process is: what a bundle must leave out. */
struct named_texts provenance_private(void);

/* Adds how a library was installed and, with `details`, how it was built. */
void provenance_describe_library(struct result_library *library, bool details);

#endif
