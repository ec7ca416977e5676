/* The only environment variables that a result stores. docs/reference/bundles.md lists them. */
#ifndef MEMSLOPE_MEASURE_PROVENANCE_SETTINGS_H
#define MEMSLOPE_MEASURE_PROVENANCE_SETTINGS_H

#include "support/pool.h"

/* Whether a variable or an option with this name would hold a secret. */
bool setting_name_is_secret(const char *name);

/* Whether the name is in the table of libraries, and neither it nor the value looks like a secret.
 */
bool setting_is_public(const char *name, const char *value);

/* Those of this process, by name. */
struct named_texts settings_of_process(void);

#endif
