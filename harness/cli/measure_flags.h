/* The options of every command that measures. Their target is a struct measure_options. */
#ifndef MEMSLOPE_MEASURE_FLAGS_H
#define MEMSLOPE_MEASURE_FLAGS_H

#include "cli/arguments.h"
#include "model/options.h"

extern const struct option_spec length_flags[], launch_flags[], verdict_flags[], stack_flags[];
extern const struct option_spec tick_flags[];

#define MEASURE_FLAG_GROUPS(options)                                                               \
    {"Programs without marks", tick_flags, (options)},                                             \
        {"How long to run", length_flags, (options)}, {"How to launch", launch_flags, (options)},  \
        {"What to judge", verdict_flags, (options)},                                               \
    {                                                                                              \
        "Where it grows", stack_flags, (options)                                                   \
    }

/* After parsing: checks that they agree, and turns on warnings and, at a terminal, progress. */
int measure_flags_finish(struct measure_options *options);

#endif
