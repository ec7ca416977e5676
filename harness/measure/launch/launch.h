/* One start of the program, on all its ranks, at one iteration count. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_LAUNCH_H
#define MEMSLOPE_MEASURE_LAUNCH_LAUNCH_H

#include "launch/launcher.h"
#include "measure/launch/attribution.h"
#include "measure/launch/workers.h"
#include "model/result.h"

enum launch_outcome { LAUNCH_MEASURED, LAUNCH_SKIPPED, LAUNCH_FAILED };

/* Whether the program's length follows the count that it is given, so that it can be told more. */
enum count_use {
    COUNT_NOT_TOLD,
    COUNT_IGNORED,
    COUNT_PERHAPS_TAKEN, /* only a longer launch can tell */
    COUNT_TAKEN,
};

struct launch_plan {
    int64_t iterations;
    int64_t expected_ticks; /* 0 if not known */
    int64_t shorter_ticks;  /* of the launch that this one is to outdo, or 0 */
    bool is_trial;          /* a longer one follows, unless this one is slow or large */

    /* The tracker stops the loop at any of these; 0 for never. */
    int64_t max_growth, max_writes;
    double max_loop_seconds;
    bool limits_need_count; /* ...but not a loop that chose its own count */

    bool without_free_lists; /* the probes turn them off */
};

/* A metric on its worst rank. Only that rank's series is kept. */
struct worst_metric {
    const struct metric *metric;
    size_t rank_index;
    struct sketch series;
    size_t growing_ranks;
    int last_growing_rank; /* which counts once, however many of its processes grow */
};

struct launch {
    enum launch_outcome outcome;
    char *reason;        /* if skipped or failed */
    int64_t failed_pass; /* of main, under --repeat; else 0 */
    bool is_running;     /* this is a look at it from a forked child */
    char *folder;
    struct attribution *attribution; /* its measurement's */

    int64_t planned, expected_ticks, shorter_ticks, max_growth; /* of its plan */
    int64_t iterations;                                         /* the most that a rank completed */
    int64_t skipped_ticks;                                      /* before those */
    bool by_calls;     /* so an iteration of the program's may be any number of ticks */
    bool never_called; /* all went well, but --tick-on had nothing to count */
    enum count_use count_use;
    bool count_is_blameless; /* it never ticked, but nothing failed once it knew the count */
    enum record_state stop;  /* RECORD_STOPPED_*, if the tracker stopped the loop; else 0 */
    int64_t stopped_at;      /* the earliest iteration at which it did */
    double seconds;
    struct sketch clock;             /* of the slowest rank */
    struct record_pressure pressure; /* the tightest over the ranks */

    /* Those that ticked and their workers, by rank. A failed launch has what came before. */
    struct rank *ranks;
    size_t rank_count;
    size_t bystander_count; /* processes that ticked too seldom to be among them */
    double measured_seconds,
        most_resident; /* by the clock: their lives added up, and the largest */
    struct worker_tally workers;
    int world_size;
    struct worst_metric *metrics;
    size_t metric_count;
    struct result_libraries libraries;

    int64_t started_at;       /* CLOCK_MONOTONIC, in nanoseconds */
    struct node_totals *node; /* of a job: the one that fills fastest, or is fullest; or NULL */
};

/* Follows a launch while it runs. */
struct onlooker {
    void (*look)(struct onlooker *onlooker, struct launch *launch, const struct launcher *launcher,
                 double seconds); /* about once a second */
    void (*leave)(struct onlooker *onlooker);
    void (*tidy)(void); /* in a process that outlives memslope, should that be killed */
};

/* Never NULL: whatever goes wrong is the launch's outcome. */
struct launch *launch_run(const struct measure_options *options, const struct launcher *launcher,
                          const struct launch_plan *plan, struct attribution *attribution);

/* A new scratch folder that every rank can reach, or NULL. The caller removes and frees it. */
char *launch_make_folder(const struct measure_options *options);

/* The count that repeats this launch. */
int64_t launch_count_to_repeat(const struct launch *launch);

/* Also removes its folder. */
void launch_free(struct launch *launch);

/* The worst over gated metrics and ranks. */
enum verdict launch_verdict(const struct launch *launch);

/* That, unless it failed or was skipped. */
enum verdict launch_conclusion(const struct launch *launch);

/* NULL if the launch has no such metric. */
struct worst_metric *launch_metric(const struct launch *launch, const char *name);

/* The first outcome other than LAUNCH_MEASURED stands. */
void launch_conclude(struct launch *launch, enum launch_outcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
