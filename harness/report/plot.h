#ifndef MEMSLOPE_PLOT_H
#define MEMSLOPE_PLOT_H

#include "report/terminal.h"

#include <jansson.h>

/* A small chart of a metric's series in the result. Draws nothing if it has none. */
void plot_series(const struct terminal *terminal, const char *title, const json_t *metric,
                 const char *x_label);

#endif
