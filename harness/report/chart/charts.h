/* Charts, as SVG that chart.css styles. */
#ifndef MEMSLOPE_CHARTS_H
#define MEMSLOPE_CHARTS_H

#include "model/scan.h"

#include <stdio.h>

extern const char chart_css[];

/* One of the functions below, and as much as it needs. */
struct chart {
    void (*draw)(FILE *stream, const struct chart *chart);
    const char *css_class; /* of the figure that holds it */
    const struct result *result;
    const struct result_metric *metric;
    int height; /* of a series, in pixels */
    struct result_sites sites;
    const struct scan *scan;
};

/* The metric's series, which has a point or more, with its fit or plateau and the baseline's band.
 */
void chart_series(FILE *stream, const struct chart *chart);

/* The result's timeline, with whatever it has of stages, a limit and a forecast. Only for a page.
 */
void chart_timeline(FILE *stream, const struct chart *chart);

/* A bar for each rank: its slope if the metric grows, else what it retains. */
void chart_ranks(FILE *stream, const struct chart *chart);

/* A bar for each version of the scan, and its boundaries. */
void chart_versions(FILE *stream, const struct chart *chart);

/* The stacks of these sites of the metric, outermost call on top, each as wide as its slope. */
void chart_flame(FILE *stream, const struct chart *chart);

/* The deciding metric's series under the verdict, as a file of its own. */
void chart_image(FILE *stream, const struct result *result);

#endif
