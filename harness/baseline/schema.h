/* What a baseline file may hold. People edit these, so a key that is not understood is an error. */
#ifndef MEMSLOPE_BASELINE_SCHEMA_H
#define MEMSLOPE_BASELINE_SCHEMA_H

#include <jansson.h>
#include <stdbool.h>

enum { BASELINE_FORMAT = 1 };

/* A copy with its keys and words in lower case; or NULL, with an error that names the key. */
json_t *schema_check_baseline(json_t *document);

/* JSON has no comments, so people write them as members: text under "note", "_why" and the like. */
bool schema_is_comment(const char *key, const json_t *value);

#endif
