/* The options of every command that compiles a case. */
#ifndef MEMSLOPE_CASE_FLAGS_H
#define MEMSLOPE_CASE_FLAGS_H

#include "cli/arguments.h"

/* Their target is a struct compile_options. */
extern const struct option_spec compile_flags[];

#endif
