/* The options of every command that measures. Their target is a struct measure_options. */
#ifndef MEMSLOPE_MEASURE_FLAGS_H
#define MEMSLOPE_MEASURE_FLAGS_H

#include "cli/arguments.h"
#include "model/options.h"

/* Those of model/options.def that --help lists under one heading. */
struct option_group measure_flags(enum option_topic topic, struct measure_options *options);

#define MEASURE_FLAG_GROUPS(options)                                                               \
    measure_flags(TOPIC_TICKS, options), measure_flags(TOPIC_LENGTH, options),                     \
        measure_flags(TOPIC_LAUNCH, options), measure_flags(TOPIC_VERDICT, options),               \
        measure_flags(TOPIC_STACKS, options)

/* After parsing: checks that they agree, and turns on warnings and, at a terminal, progress. */
int measure_flags_finish(struct measure_options *options);

#endif
