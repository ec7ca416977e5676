/* The part of `run` that has to do with a source file: FILE.c, and --source. */
#ifndef MEMSLOPE_RUN_SOURCE_H
#define MEMSLOPE_RUN_SOURCE_H

#include "cli/arguments.h"
#include "run/case.h"

struct source_request {
    const char *file; /* the operand to compile, or NULL */
    const char *kept; /* --source */
    const char *prefix, *conda;
    struct compile_options compile;
};

/* Their target is a struct source_request. */
extern const struct option_spec source_flags[];

/* run_measure(), after compiling any file. The options' command is then its arguments. */
enum status run_with_source(const struct source_request *request,
                            const struct measure_options *options,
                            const struct baseline_request *baseline, struct result **result);

#endif
