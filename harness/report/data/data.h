/* Reports for other programs. `results` is an object of named results, from results_read(). */
#ifndef MEMSLOPE_REPORT_DATA_H
#define MEMSLOPE_REPORT_DATA_H

#include <jansson.h>
#include <stdio.h>

/* A row for each point of each series. For scans alone, a row for each version. */
void csv_write(FILE *stream, const json_t *results);

/* A line for each growing stack, as flamegraph.pl and speedscope read them. */
void folded_write(FILE *stream, const json_t *results);

/*
 * If CTest started this process, prints the result's figures as tags that it passes on to CDash.
 * If the result needs attention, also writes an HTML report in the current folder, and attaches it.
 */
void ctest_announce(FILE *stream, const json_t *result);

#endif
