#ifndef MEMSLOPE_BUNDLE_ISSUE_H
#define MEMSLOPE_BUNDLE_ISSUE_H

#include "bundle/evidence.h"

/* REPORT.md. `source_name` is NULL if no source is packed. The caller frees the text. */
char *issue_text(const struct evidence *evidence, const char *source_name);

#endif
