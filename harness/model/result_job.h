/*
 * The parts of a result that only a job, or a run by the clock, has. Times are seconds from the
 * job's start, and slopes are per second.
 */
#ifndef MEMSLOPE_MODEL_RESULT_JOB_H
#define MEMSLOPE_MODEL_RESULT_JOB_H

#include "model/result.h"

/* The resident memory of a job's processes on one node: the fullest, or the one that grows. */
struct result_job {
    const char *host;
    int processes;
    struct result_series memory; /* from 0, so its values are levels */
    struct optional at_most;     /* if the job passes, how fast it could be growing */
    const char *tick_on;         /* a function that it calls regularly, or "" */
};

enum limit_origin {
    LIMIT_FROM_UNSTATED,
    LIMIT_FROM_OPTION,
    LIMIT_FROM_CONTROL_GROUP,
    LIMIT_FROM_BATCH_JOB,
    LIMIT_FROM_NODE, /* all the memory that it has */
};

struct result_forecast {
    double limit; /* bytes; 0 if none is known */
    enum limit_origin limit_from;
    double used, at; /* the line that is forecast starts at this level and time */
    double slope;
    struct optional seconds; /* when it reaches the limit; not known unless the job grows */
    struct optional wall_time;
};

struct result_stage {
    double from, to;
    enum verdict verdict;
    const char *metric; /* "heap" or "rss", summed over the node */
    double slope;
    double level;                   /* bytes, at its end */
    const struct result_site *site; /* that gained the most in it; may be NULL */
};

/* The last request for memory that a process was refused. */
struct result_refusal {
    double bytes, seconds;
    double held, count; /* by that process: its level then, and its refusals in all */
    int rank;
    bool fatal;
    const struct result_site *site; /* may be NULL */
};

/* Here and in a timeline, memory is one node's heaps and the touched part of its mappings. */
struct result_peak {
    double bytes, seconds;
    double resident; /* the sum of the most that each of these processes had; 0 if not known */
    const char *host;
    int processes;
    struct result_sites sites;            /* largest first */
    const struct result_refusal *refused; /* may be NULL */
};

struct result_band {
    struct result_site site;
    struct numbers values;
};

/* Every list of numbers is equally long. */
struct result_timeline {
    struct numbers seconds, total;
    struct {
        LIST_OF(struct result_band);
    } bands; /* the largest sites */
};

#endif
