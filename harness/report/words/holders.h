/* What holds a site's memory, in words. */
#ifndef MEMSLOPE_REPORT_WORDS_HOLDERS_H
#define MEMSLOPE_REPORT_WORDS_HOLDERS_H

#include "model/result.h"

/* A line for what is lost and for each holder, the largest first. */
void holders_add_lines(struct texts *lines, const struct result_site *site);

#endif
