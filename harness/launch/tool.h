/* Runs another program, such as a compiler or git, for what it prints. */
#ifndef MEMSLOPE_LAUNCH_TOOL_H
#define MEMSLOPE_LAUNCH_TOOL_H

#include "support/pool.h"

struct tool {
    struct texts words;
    const char *setting; /* NAME=VALUE, added to our environment; may be NULL */
    double timeout;      /* seconds; 0 for none */

    /* Once it has run. */
    int status;   /* from waitpid() */
    char *output; /* standard output and error, in the pool */
};

/* Fails only if it could not be started. */
int tool_run(struct tool *tool);

/* Of a failed tool's output, the line most likely to name the cause. */
const char *tool_telling_line(const char *log);

#endif
