/* What to measure, and how, for `run`, `scan` and `bisect`. 0 or NULL is "not given". */
#ifndef MEMSLOPE_MEASURE_OPTIONS_H
#define MEMSLOPE_MEASURE_OPTIONS_H

#include "support/text.h"

#include <stdint.h>

#define DEFAULT_BUDGET_SECONDS 10.0
#define DEFAULT_MAX_GROWTH     (INT64_C(1) << 30)
#define DEFAULT_QUARANTINE     (INT64_C(256) << 20)

/* Not a metric: with --gate, it has a baseline compare one-time memory too. */
#define GATE_RETAINED "retained"

/* In an argument of the program, this is replaced by the count. */
#define COUNT_PLACEHOLDER "{n}"

enum { MAX_LAUNCHES = 1024, MAX_RANKS = 1 << 20 };

/* It borrows what it points to, so a copy may override some fields. */
struct measure_options {
    struct string_list command; /* the program and its arguments */
    int64_t ranks;
    const char *launcher;
    const char *scratch; /* where the records go */

    int64_t iterations;
    int64_t launches;
    double budget, timeout; /* seconds */
    int64_t max_growth;
    int64_t unexpected_growth; /* stands in for that, where a baseline has chosen the count */

    const char *tick_on; /* a function, whose calls are the ticks */
    double tick_every;   /* seconds */
    int64_t skip_ticks;

    int64_t quarantine;
    int64_t capacity;
    struct string_list gate, ignore;
    struct string_list watch; /* SYMBOL[+OFFSET]:TYPE */

    bool no_stacks, debuginfod;
    struct string_list suppress; /* files */
    int64_t log_allocs;
    bool no_handles, mpi_queues;

    bool is_saved; /* the result goes to a file, so it needs what a bundle asks of it */

    /* Told of each launch before it starts, with its expected seconds if they are known. */
    void (*announce)(int64_t iterations, double seconds);
    void (*warn)(const char *warning); /* of what the user should know before the run ends */
};

static inline bool options_pass_count(const struct measure_options *options)
{
    for (size_t i = 1; i < options->command.count; i++)
        if (strstr(options->command.items[i], COUNT_PLACEHOLDER))
            return true;
    return false;
}

static inline bool options_use_launcher(const struct measure_options *options)
{
    return options->ranks || options->launcher;
}

static inline double options_budget(const struct measure_options *options)
{
    return options->budget > 0 ? options->budget : DEFAULT_BUDGET_SECONDS;
}

static inline bool options_lack_marks(const struct measure_options *options)
{
    return options->tick_on || options->tick_every > 0;
}

static inline int64_t options_max_growth(const struct measure_options *options)
{
    return options->max_growth > 0 ? options->max_growth : DEFAULT_MAX_GROWTH;
}

#endif
