#ifndef MEMSLOPE_PLOT_H
#define MEMSLOPE_PLOT_H

#include "report/render/terminal.h"

/* A series, in characters. Draws nothing for any other chart. */
void plot_chart(const struct terminal *terminal, const char *title, const struct chart *chart);

#endif
