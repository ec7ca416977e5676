/* What --watch names: SYMBOL[@WHERE][+OFFSET]:TYPE. See docs/reference/watch.md. */
#ifndef MEMSLOPE_WATCH_SPEC_H
#define MEMSLOPE_WATCH_SPEC_H

#include "record/record.h"

/*
 * Beside a record, lines that say why a variable was not found: a file that was searched, or a
 * watch's name, a space and the rest of a sentence.
 */
#define WATCH_LOG_SUFFIX ".watch"
#define WATCH_LOG_FILE   "searched "
#define WATCH_LOG_FAULT  "fault "

enum { MAX_WATCHES = 64 };

struct watch_spec {
    char name[RECORD_NAME_SIZE]; /* of its gauge: as typed, less the type */
    char symbol[RECORD_NAME_SIZE];
    char where[RECORD_NAME_SIZE]; /* how a library's or source file's name starts, or empty */
    uint64_t offset;
    size_t width; /* in bytes */
};

/* Returns NULL, or what is wrong with the text. */
const char *watch_spec_parse(const char *text, size_t length, struct watch_spec *spec);

/* Whether this is the symbol, perhaps with a version or what a compiler adds to a static's name. */
bool watch_spec_names(const struct watch_spec *spec, const char *symbol);

#endif
