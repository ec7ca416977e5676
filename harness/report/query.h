/* Questions that several reports ask of a result. */
#ifndef MEMSLOPE_QUERY_H
#define MEMSLOPE_QUERY_H

#include "support/text.h"

#include <jansson.h>

const json_t *query_metric(const json_t *result, const char *name);

/* Whether the metric grows, and counts towards the verdict. */
bool query_metric_grows(const json_t *metric);

/* The same, or it is inconclusive. */
bool query_metric_fails(const json_t *metric);

/* Whether a run grows, or was growing when it failed. */
bool query_shows_growth(const json_t *run);

/* Whether the verdict of a run, metric or version is a pass or growth, and so not in doubt. */
bool query_is_decided(const json_t *judged);

bool query_is_scan(const json_t *result); /* or a bisection */

/* The result itself or, for a scan, the run that it keeps whole; that may be NULL. */
const json_t *query_run(const json_t *result);

/* Whether the command that wrote it exited with neither a pass nor a skip. */
bool query_needs_attention(const json_t *result);

/* Whether the program allocates there itself, through no library. */
bool query_site_is_in_program(const json_t *site);

double query_rank_count(const json_t *result);

/* The first library that is an MPI, or NULL. */
const json_t *query_mpi(const json_t *result);

/* Groups are an object with an array for each name. These are named by a member of the items. */
json_t *query_group_by(const json_t *items, const char *key);
void query_add_to_group(json_t *groups, const char *name, json_t *item);

/* The texts of an array, from element `first` on. */
struct string_list query_texts(const json_t *array, size_t first);

/* The command as it would be typed, with the program's name alone; "" if there is none. */
char *query_command_line(const json_t *result);

/* A result that was read under a name, or NULL unless there is exactly one. */
const json_t *query_only_result(const json_t *results, const char **name);

#endif
