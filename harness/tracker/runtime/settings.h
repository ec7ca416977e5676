/* What the command asked for. Read once, since the program may clear its environment later. */
#ifndef MEMSLOPE_SETTINGS_H
#define MEMSLOPE_SETTINGS_H

#include "record/record.h"
#include "tracker/tracker.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A number that was not given is 0. */
struct settings {
    char folder[PATH_MAX - 64]; /* empty if no memslope started this process */
    int rank, world_size;
    int supervisor;  /* its process id */
    bool is_command; /* and not a program that it has started */
    int64_t iterations;
    int64_t quarantine;
    int64_t max_growth, max_writes, max_time;
    bool limits_need_begin;
    bool stacks, whole_stacks;
    size_t log_allocs;
    char tick_on[RECORD_TEXT_SIZE];
    int64_t tick_every, skip_ticks;
    bool repeat;
    char look_socket[16];
    int64_t look_after;

    /* These follow from the rest. */
    bool capture_stacks; /* the log needs them even under --no-stacks */
    size_t largest_unlogged;
    bool looks;
};

extern INTERNAL struct settings settings;

/* False until libc has set up the environment, which a preinit function can run before. */
bool settings_load(void);

#endif
