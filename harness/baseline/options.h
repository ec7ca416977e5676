/* The options that affect measurement, between a baseline's entry and the command line. */
#ifndef MEMSLOPE_BASELINE_OPTIONS_H
#define MEMSLOPE_BASELINE_OPTIONS_H

#include "model/options.h"

#include <jansson.h>

/* Those that are set, for an entry's "options". */
json_t *baseline_options_json(const struct measure_options *options);

/* Fails, naming the option, if the user gave one that the entry was not recorded with. */
int baseline_options_check(const struct measure_options *given, const json_t *entry);

/* What the user gave, and otherwise what the entry says. The entry may be NULL. */
struct measure_options baseline_options_merge(const struct measure_options *given,
                                              const json_t *entry);

/* For what baseline_options_merge() returned. */
void baseline_options_free(struct measure_options *merged);

/* A size that the schema has accepted: a number, or text such as "64MiB". 0 for NULL. */
int64_t baseline_size(const json_t *value);

#endif
