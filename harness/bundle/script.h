#ifndef MEMSLOPE_BUNDLE_SCRIPT_H
#define MEMSLOPE_BUNDLE_SCRIPT_H

#include "bundle/subject.h"

/* run.sh, for a run whose source is packed under this name. */
const char *script_text(const struct subject *subject, const char *source_name);

/* A sentence for each reason why it may not show what memslope saw. */
struct texts script_caveats(const struct subject *subject);

#endif
