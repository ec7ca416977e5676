/* Reports for people. `results` is an object of named results, from results_read(). */
#ifndef MEMSLOPE_PAGES_H
#define MEMSLOPE_PAGES_H

#include <jansson.h>
#include <stdio.h>

/* One file with no script, that fetches nothing. */
void html_write(FILE *stream, const json_t *results);

/* For a pull request or a CI job's summary. */
void markdown_write(FILE *stream, const json_t *results);

#endif
