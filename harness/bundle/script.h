#ifndef MEMSLOPE_BUNDLE_SCRIPT_H
#define MEMSLOPE_BUNDLE_SCRIPT_H

#include "bundle/evidence.h"
#include "support/text.h"

/* run.sh, for a finding whose source is packed under this name. The caller frees it. */
char *script_text(const struct evidence *evidence, const char *source_name);

/* A sentence for each reason why it may not show what memslope saw. */
struct string_list script_caveats(const struct evidence *evidence);

#endif
