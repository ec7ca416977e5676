#ifndef MEMSLOPE_BUNDLE_ISSUE_H
#define MEMSLOPE_BUNDLE_ISSUE_H

#include "bundle/subject.h"

/* REPORT.md. `source_name` is NULL if no source is packed. */
const char *issue_text(const struct subject *subject, const char *source_name);

#endif
