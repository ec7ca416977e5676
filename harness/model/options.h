/* What to measure, and how, for `run`, `scan` and `bisect`. options.def declares each option. */
#ifndef MEMSLOPE_MODEL_OPTIONS_H
#define MEMSLOPE_MODEL_OPTIONS_H

#include "support/pool.h"

#include <stdint.h>

#define DEFAULT_BUDGET_SECONDS 10.0
#define DEFAULT_MAX_GROWTH     (INT64_C(1) << 30)
#define DEFAULT_QUARANTINE     (INT64_C(256) << 20)
#define MAX_SKIPPED_TICKS      (INT64_C(1) << 48)

/* Not a metric: with --gate, it has a baseline compare one-time memory too. */
#define GATE_RETAINED "retained"

/* In an argument of the program, this is replaced by the count. */
#define COUNT_PLACEHOLDER "{n}"

enum { MAX_LAUNCHES = 1024, MAX_RANKS = 1 << 20 };

/* Numbers must be above 0, so that 0, like NULL, can mean "not given". */
enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,          /* repeat the option */
    OPTION_NAMES,         /* likewise, or separate the names by commas */
    OPTION_COUNT,         /* up to `bound`, if that is set */
    OPTION_COUNT_OR_ZERO, /* likewise, where 0 is the same as not given */
    OPTION_SIZE,
    OPTION_OPTIONAL_SIZE, /* --name gives `bound`, and --name SIZE another */
    OPTION_DURATION,      /* in seconds */
};

/* The member that each type sets. */
#define OPTION_FLAG_MEMBER          bool
#define OPTION_TEXT_MEMBER          const char *
#define OPTION_LIST_MEMBER          struct texts
#define OPTION_NAMES_MEMBER         struct texts
#define OPTION_COUNT_MEMBER         int64_t
#define OPTION_COUNT_OR_ZERO_MEMBER int64_t
#define OPTION_SIZE_MEMBER          int64_t
#define OPTION_OPTIONAL_SIZE_MEMBER int64_t
#define OPTION_DURATION_MEMBER      double

/* The headings of --help. */
enum option_topic {
    TOPIC_NONE,
    TOPIC_TICKS,
    TOPIC_LENGTH,
    TOPIC_LAUNCH,
    TOPIC_VERDICT,
    TOPIC_STACKS
};

struct option_spec {
    const char *name;
    const char *value_name; /* for --help; NULL for a flag */
    enum option_type type;
    size_t field; /* its member's offset */
    const char *help;
    int64_t bound;
    char letter;
    enum option_topic topic;
    const char *opposite; /* a list that may have no item in common with this one */
    bool stored;
};

/* It borrows what it points to, so a copy may override some members. */
struct measure_options {
    struct texts command; /* the program and its arguments */
    const char *mpi_user; /* the file that links the program to its MPI, if it has none itself */

#define OPTION(member, name, type, ...) OPTION_##type##_MEMBER member;
#define STORED_OPTION                   OPTION
#include "model/options.def"

    int64_t unexpected_growth; /* stands in for max_growth, where a baseline has chosen the count */
    bool is_saved;             /* the result goes to a file, so it needs what a bundle asks of it */

    bool is_job;          /* `memslope job`: the command runs once, just as it was given */
    int64_t memory_limit; /* these two only go into a job's forecast; 0 if not given */
    double time_limit;

    /* Told of each launch before it starts, with its expected seconds if they are known. */
    void (*announce)(int64_t iterations, double seconds);
    void (*warn)(const char *warning); /* of what the user should know before the run ends */
    /* Under --repeat: why the last pass has failed, by what it printed; else NULL. May be NULL. */
    const char *(*judge_output)(const char *output);
    struct onlooker *onlooker; /* see measure/launch/launch.h; may be NULL */
};

/* Up to one without a name. */
extern const struct option_spec measure_option_specs[];

#define FOR_EACH_STORED_OPTION(spec)                                                               \
    for (const struct option_spec *(spec) = measure_option_specs; (spec)->name; (spec)++)          \
        if ((spec)->stored)

const struct option_spec *option_named(const char *name);

static inline void *option_member(const struct option_spec *spec, const void *options)
{
    return (char *)options + spec->field;
}

size_t option_member_size(const struct option_spec *spec);

static inline bool option_is_list(const struct option_spec *spec)
{
    return spec->type == OPTION_LIST || spec->type == OPTION_NAMES;
}

bool option_is_given(const struct option_spec *spec, const void *options);

/* As it would be typed, a word each. A flag has none. */
struct texts option_values(const struct option_spec *spec, const void *options);

/* Whether it has the same value in both. */
bool option_is_same(const struct option_spec *spec, const void *a, const void *b);

/* An item that a list of the first shares with its opposite in the second, or NULL. */
const char *option_clash(const struct option_spec *spec, const struct measure_options *first,
                         const struct measure_options *second);

bool options_pass_count(const struct measure_options *options);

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
    return (options->tick_on && *options->tick_on) || options->tick_every > 0;
}

static inline int64_t options_max_growth(const struct measure_options *options)
{
    return options->max_growth > 0 ? options->max_growth : DEFAULT_MAX_GROWTH;
}

#endif
