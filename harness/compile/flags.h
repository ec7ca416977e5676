/* The flags that a case needs, from the headers that it includes. */
#ifndef MEMSLOPE_COMPILE_FLAGS_H
#define MEMSLOPE_COMPILE_FLAGS_H

#include "compile/compile.h"

struct flags {
    struct texts compile, link;
    bool header_from_prefix;
};

/* `prefix` may be NULL. */
int flags_find(struct flags *flags, const struct case_file *source,
               const struct compile_options *options, const char *prefix);

#endif
