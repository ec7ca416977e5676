/* Charts, as SVG that chart.css styles. */
#ifndef MEMSLOPE_CHARTS_H
#define MEMSLOPE_CHARTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

extern const char chart_css[];

/* Whether the metric has a series, and that ever leaves 0. */
bool chart_series_moves(const json_t *metric);

/* A metric's series, with its fit or plateau and the baseline's band. */
void chart_series(FILE *stream, const json_t *result, const char *metric, int height);

/* The deciding metric's series under the verdict, as a file of its own. */
void chart_image(FILE *stream, const json_t *result);

/* A bar for each rank: this member of its metric. */
void chart_ranks(FILE *stream, const json_t *result, const char *metric, const char *member);

/* A bar for each version of a scan, and its boundaries. */
void chart_versions(FILE *stream, const json_t *scan);

/* The stacks of these sites of the metric, outermost call on top, each as wide as its slope. */
void chart_flame(FILE *stream, const json_t *result, const char *metric, const json_t *sites);

#endif
