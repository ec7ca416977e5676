#ifndef MEMSLOPE_VERSIONS_PROGRESS_H
#define MEMSLOPE_VERSIONS_PROGRESS_H

#include "support/error.h"

/* A line on standard error, terminal or not: a scan takes minutes, and a log should show where. */
void progress_say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
