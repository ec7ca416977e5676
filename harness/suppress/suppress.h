/* valgrind and LeakSanitizer suppression files, read as they are. See
 * docs/reference/suppressions.md. */
#ifndef MEMSLOPE_SUPPRESS_H
#define MEMSLOPE_SUPPRESS_H

#include "symbols/trace.h"

enum pattern_kind {
    PATTERN_FUNCTION,   /* fun: */
    PATTERN_OBJECT,     /* obj: */
    PATTERN_SOURCE,     /* src: */
    PATTERN_ANY_FRAMES, /* ... */
    PATTERN_ANYWHERE,   /* leak:, for the function, file or module of any frame */
};

struct pattern {
    enum pattern_kind kind;
    char *text; /* matches a whole name; * is any text, and in valgrind's kinds ? is any letter */
    int line;   /* for src:, or 0 for any */
};

struct suppression {
    char *name; /* a valgrind entry's name, or the leak: line */
    char *file;
    int line;
    struct pattern *patterns; /* innermost first, from the allocator */
    size_t pattern_count;
};

/* Zeroed is empty. Holds only the entries that are about leaks. */
struct suppressions {
    struct suppression *items;
    size_t count;
};

/* Each adds a file's entries. An error names the file and the line, and adds nothing. */
int suppressions_load(struct suppressions *set, const char *path);
int suppressions_parse(struct suppressions *set, const char *path, const char *text);

void suppressions_free(struct suppressions *set);

/* The first entry that matches, or NULL. Only a stack `on_heap` has an allocator at its top. */
const struct suppression *suppressions_match(const struct suppressions *set,
                                             const struct trace *trace, bool on_heap);

#endif
