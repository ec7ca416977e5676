/* Jansson, with this project's errors and layout. */
#ifndef MEMSLOPE_JSON_H
#define MEMSLOPE_JSON_H

#include "support/text.h"

#include <jansson.h>

/* 15 digits bring back what a person typed: 0.05, not 0.050000000000000003. */
#define JSON_LAYOUT (JSON_INDENT(2) | JSON_REAL_PRECISION(15))

/* Reads a file, however it was saved. A fault gives NULL, and an error with the line and cause. */
json_t *json_read_object(const char *path, size_t max_size);

/* As json_write() writes it, with the keys in their order. The caller frees it. */
char *json_file_text(const json_t *value);

/* Replaces the file atomically; "-" is standard output. */
int json_write(const json_t *value, const char *path);

/* Text from outside, made printable; null for NULL. */
json_t *json_text(const char *text);
json_t *json_text_list(const struct string_list *list);

/* A measured real, to 7 digits; null if it is not finite. */
json_t *json_measured(double number);

/* A member of an object. One that is missing or has another type reads as "", 0 or false. */
const char *json_text_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);
bool json_true_at(const json_t *object, const char *key);
bool json_text_is(const json_t *object, const char *key, const char *expected);

#endif
