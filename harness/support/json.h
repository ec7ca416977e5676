/* Jansson, with this project's errors and layout. */
#ifndef MEMSLOPE_JSON_H
#define MEMSLOPE_JSON_H

#include "support/text.h"

#include <jansson.h>

/* 15 digits bring back what a person typed: 0.05, not 0.050000000000000003. */
#define JSON_TYPED_DIGITS JSON_REAL_PRECISION(15)
#define JSON_LAYOUT       (JSON_INDENT(2) | JSON_TYPED_DIGITS)

/* Reads a file, however it was saved. A fault gives NULL, and an error with the line and cause. */
json_t *json_read_object(const char *path, size_t max_size);

/* As json_write() writes it, with the keys in their order. The caller frees it. */
char *json_file_text(const json_t *value);

/* Replaces the file atomically; "-" is standard output. */
int json_write(const json_t *value, const char *path);

/* Hands it, or NULL, to the pool to release, and returns it. */
json_t *json_keep(json_t *value);

#endif
