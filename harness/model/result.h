/*
 * A result: all that a run or a fit found, and all that any report is drawn from. Its members are
 * those of docs/reference/result.md, and schema/result.c ties them to the file. The parts that only
 * a job has are in result_job.h.
 *
 * It lives in the pool. Once it has been read, or finished by result_finish(), no text in it is
 * NULL: one that is absent or null in the file is "". All are printable, but for a source's text.
 */
#ifndef MEMSLOPE_MODEL_RESULT_H
#define MEMSLOPE_MODEL_RESULT_H

#include "model/baseline.h"

enum { RESULT_FORMAT = 1 };

/* What slopes are per, and what a series runs along. Zeroed is a loop's iterations. */
struct result_axis {
    const char *column; /* of a logged series */
    const char *unit;   /* "second", "row" */
    struct optional length;

    /* Only while a result is built: sample i lies at origin + i * step. A step of 0 stands for 1.
     */
    double origin, step;
};

struct result_axis axis_of_run(const struct measure_options *options);

/* From samples to the axis' unit, rounded as a file keeps it. */
double axis_rate(const struct result_axis *axis, double per_sample);
double axis_position(const struct result_axis *axis, double sample);

/* ---- Metrics ---- */

/* Counted from the level before the loop. The lists are equally long. */
struct result_series {
    double start;
    struct numbers iterations, values;
};

/* Mappings or descriptors of one name. */
struct result_name_group {
    const char *name;
    enum verdict verdict;
    double slope, size, retained, count;
};

/* A run's is that of the worst rank. A rank's own ends at `floor`. */
struct result_metric {
    const char *name;
    enum verdict verdict;
    double slope;
    struct numbers interval;
    double retained, peak;
    enum growth_shape shape;
    const char *reason; /* why it is inconclusive */
    bool within_capacity, within_caches;
    enum course course;  /* these two only by the clock */
    struct numbers rose; /* from when to when, if it does not pass */
    struct optional settled_at, floor;

    struct optional rank;
    const char *worker; /* "solver (process 42)", if the figures are those of one */
    const char *unit;   /* "bytes", "count", or a logged column's own */
    enum answer gated;  /* unknown for a logged series, which counts */
    struct optional growing_ranks, growing_launches;
    const char *advice;
    struct result_series series;
    struct {
        LIST_OF(struct result_name_group);
    } by_name;
    bool falling; /* a logged column of free memory: its figures are those of its negative */
    bool sharpened;
    bool of_node; /* the figures are those of all of a job's processes there */
    struct optional suppressed_slope, offset_slope;
    enum rss_cause cause;
};

struct result_metrics {
    LIST_OF(struct result_metric);
};

/* ---- Sites ---- */

struct result_frame {
    const char *function, *module, *file;
    int line;
    const char *offset;
    bool inlined, tail_call;
    const char *language; /* "python"; "" for native code */
    const char *package;  /* the installed Python package that it is in */
};

/* Innermost first. */
struct result_frames {
    LIST_OF(struct result_frame);
};

/* One of the libraries between the caller and the allocation, and where it was entered. */
struct result_link {
    const char *library, *entry;
};

struct result_stack {
    double slope;
    struct texts frames; /* innermost first */
};

struct result_suppression {
    const char *name, *file;
    int line;
};

enum holder_kind {
    HOLDER_UNSTATED,
    HOLDER_VARIABLE,
    HOLDER_LOCAL,
    HOLDER_THREAD_LOCAL,
    HOLDER_THREAD, /* its stack or registers, in no known function */
    HOLDER_MAPPING,
    HOLDER_SHARED,
    HOLDER_MANY,
    HOLDER_COLLECTOR, /* nothing but the lists of Python's garbage collector */
};

/* Where the pointers to a part of a site's growth start. */
struct result_holder {
    enum holder_kind kind;
    const char *symbol, *module, *offset;
    const char *function; /* whose local it is */
    bool put_back;        /* after each pass of main, as a variable of the program's */
    double share;
    struct result_frames path; /* where the blocks between were allocated, from the holder on */

    const char *language, *file; /* of a Python variable */
    bool in_script;              /* that is the user's own */
    const char *package;         /* whose variable it is, in Python or not */
    const char *container;       /* the package whose object a script's variable leads into */
};

/* With a library's free lists on, a block's stack is that of its first use, not its last. */
enum free_lists { FREE_LISTS_NONE, FREE_LISTS_OFF, FREE_LISTS_ON };

struct result_site {
    const char *metric;
    int rank;
    double slope;
    const char *library, *entry;
    const struct result_frame *caller; /* may be NULL */
    struct {
        LIST_OF(struct result_link);
    } chain;            /* outermost first; `items` is NULL if a file left it out */
    const char *branch; /* the function that sets it apart from others under the same call */
    enum free_lists free_lists;
    double retained;
    struct optional retained_at_exit;
    enum answer released_by_exit;
    struct optional bytes; /* only in a peak or a band, where it has no slope */
    struct optional lost;  /* a part of the slope */
    struct {
        LIST_OF(struct result_holder);
    } holders;                                    /* largest first */
    const struct result_suppression *suppression; /* may be NULL */
    struct result_frames telling_frames, frames;
    double stack_count;
    struct {
        LIST_OF(struct result_stack);
    } stacks;
};

/* Steepest first. */
struct result_sites {
    LIST_OF(struct result_site);
};

/* A library's known cache that some of the heap's rise is in. Several of one kind are summed. */
struct result_cache {
    const char *name, *library;
    const char *each_for, *setting;
    int rank, count;
    double retained;    /* heap */
    double used, limit; /* as the library counts */
    bool full;
    bool exceeded; /* it is past its limit, or that is 0 as it has none; so it excuses nothing */
};

/* What a rank's sites leave unexplained. */
struct result_remainder {
    const char *metric;
    int rank;
    double slope;
};

struct result_one_time_cost {
    const char *metric;
    int rank;
    const char *library;
    double before_loop, retained;
    const char *entry;
};

struct result_allocation {
    int rank;
    double iteration, size;
    const char *kind, *name;
    struct optional stack; /* an index into the log's stacks; a file may have any number */
};

struct result_logged_stack {
    const char *library, *entry;
    struct result_frames frames;
};

struct result_allocation_log {
    double least_size, dropped;
    struct {
        LIST_OF(struct result_allocation);
    } allocations;
    struct {
        LIST_OF(struct result_logged_stack);
    } stacks;
};

/* ---- Blame ---- */

enum probe_status { PROBE_STATUS_UNSTATED, PROBE_STATUS_WATCHING, PROBE_STATUS_OFF };
enum handle_trend { HANDLES_UNCOUNTED, HANDLES_FLAT, HANDLES_INCONCLUSIVE, HANDLES_GROWING };

struct result_probe {
    const char *name;
    enum probe_status state;
    const char *reason; /* why it is off */
    enum handle_trend verdict;
};

struct result_probes {
    LIST_OF(struct result_probe);
};

enum party { PARTY_UNSTATED, PARTY_CALLER, PARTY_INTERMEDIARY, PARTY_LIBRARY, PARTY_UNKNOWN };
extern const char *const party_words[];

enum evidence {
    EVIDENCE_UNSTATED,
    EVIDENCE_HANDLES, /* they are left behind */
    EVIDENCE_HANDLES_FLAT,
    EVIDENCE_HANDLES_INCONCLUSIVE,
    EVIDENCE_COUNTERS_OFF,
    EVIDENCE_RETURNED_MEMORY,
    EVIDENCE_STORED_FOR_CALLER,
    EVIDENCE_UNRECEIVED_MESSAGES,
    EVIDENCE_UNMATCHED_RECEIVES,
    EVIDENCE_MESSAGES_UNCOUNTED,
    EVIDENCE_KEPT_OBJECTS,
    EVIDENCE_LOST_OBJECTS,
    EVIDENCE_LISTED_OBJECTS, /* a package holds far more, beside each that the script keeps */
};

/* Whose fault some growth is. The frames may be NULL. */
struct result_finding {
    const char *probe;
    enum party party;
    enum evidence evidence;
    const char *library;
    struct optional unmatched; /* messages sent, less receives posted */

    /* With EVIDENCE_HANDLES. */
    const char *metric;
    double slope;
    int rank;
    const char *created_by; /* also the call that returns or stores memory */
    const struct result_frame *created_at;

    /* The call into an intermediary. */
    const char *entry;
    const struct result_frame *caller;

    const char *held_by; /* with EVIDENCE_KEPT_OBJECTS, the variable */
};

/* ---- Ranks ---- */

struct result_rank {
    int rank;
    enum verdict verdict;
    double iterations;
    const char *host, *program;
    int pid;
    int worker_of; /* a process id, or 0 */
    struct result_metrics metrics;
    struct result_sites sites; /* only where they differ from the worst rank's */
};

struct result_group_metric {
    const char *name;
    enum verdict verdict;
    struct numbers slopes; /* the lowest and the highest */
};

/* Ranks that behave alike. */
struct result_rank_group {
    const char *ranks; /* "0,4-7" */
    int count;
    enum verdict verdict;
    struct {
        LIST_OF(struct result_group_metric);
    } metrics; /* those that do not pass */
};

struct result_node_metric {
    const char *name;
    double slope, retained;
};

struct result_node {
    const char *ranks;
    int count;
    const char *host;
    struct {
        LIST_OF(struct result_node_metric);
    } metrics;
};

/* One metric's change in one phase, on one rank. */
struct result_phase {
    const char *name;
    int rank;
    const char *metric;
    double change;
    struct optional visits;
    bool in_loop, estimated;
};

/* ---- Where and how it was measured ---- */

/* A module whose frames have no names. */
struct result_stripped {
    const char *module, *path;
    const char *package; /* that has them */
};

struct result_library {
    const char *name, *version, *path, *build;
    const char *origin, *device;
    const char *details_from;
    struct texts details;
};

/* Outer libraries first. */
struct result_libraries {
    LIST_OF(struct result_library);
};

struct result_environment {
    const char *memslope;
    int ranks;
    struct texts launcher;
    const char *kernel, *machine, *glibc, *os, *processor, *network;
    enum answer pie;
    struct texts linked;
    const char *compiler;
    struct named_texts settings;
    struct named_texts private; /* who and where it was: what a bundle must leave out */
};

/* Why the loop was not made longer. */
enum length_limit {
    LIMIT_NONE, /* there was no need */
    LIMIT_ITERATIONS,
    LIMIT_PROGRAM, /* it chooses its own count */
    LIMIT_BUDGET,
    LIMIT_TIMEOUT,
    LIMIT_MAX_GROWTH,
    LIMIT_WRITES,
    LIMIT_MEMORY,
    LIMIT_DISK,
    LIMIT_DESCRIPTORS,
    LIMIT_THREADS,
    LIMIT_MAPPINGS,
    LIMIT_FAILURE, /* a longer launch failed */
    LIMIT_LOST,    /* a stack that grows also loses blocks */
};

struct result_launch {
    double iterations;
    enum verdict verdict;
    double seconds;
};

struct result_search {
    enum length_limit ended_by;
    struct {
        LIST_OF(struct result_launch);
    } launches; /* all, in order; none for a logged series, or a run that came to no launch */
};

/* At the final count. */
struct result_launch_counts {
    int total, growing;
};

/* Seconds. */
struct result_time {
    double launch, per_iteration;
    bool rising;
    struct optional early, late;
};

/* Python's cyclic garbage, in bytes, where it is large. */
struct result_garbage {
    double slope, peak;
    struct texts classes;
};

struct result_source {
    const char *name, *text;
    struct named_texts headers; /* by their paths from the source's folder */
    struct texts needs, arguments;
    const char *compiler;
    struct texts cflags, libs, compiled_with;
    struct named_texts searched_headers; /* those that -I found */
};

struct result {
    int format;
    enum verdict verdict;
    const char *reason; /* why it failed or was skipped */
    /* Under --repeat, the run of main that failed; else 0. 1 is a program that is broken anyway. */
    double failed_pass;
    double iterations;
    double count; /* under --tick-on, the --iterations that repeats it */
    struct result_axis x;
    struct texts command, notes;
    struct result_launch_counts launches;
    struct result_libraries libraries;
    struct measure_options options; /* the stored ones */
    struct result_environment environment;
    struct result_search search;
    struct result_time time;

    struct result_metrics metrics;
    struct {
        LIST_OF(struct result_rank);
    } ranks;
    struct {
        LIST_OF(struct result_phase);
    } phases;
    struct {
        LIST_OF(struct result_rank_group);
    } rank_groups; /* worst first */
    struct {
        LIST_OF(struct result_node);
    } nodes;

    struct result_sites sites, suppressed;
    struct {
        LIST_OF(struct result_remainder);
    } site_remainders;
    struct {
        LIST_OF(struct result_one_time_cost);
    } one_time;
    const struct result_allocation_log *allocation_log; /* may be NULL, like the last two */
    struct {
        LIST_OF(struct result_cache);
    } caches;                             /* largest first */
    const struct result_garbage *garbage; /* may be NULL */
    struct result_probes probes;
    struct {
        LIST_OF(struct result_finding);
    } blame;
    struct causes causes; /* only with --repeat; else `items` is NULL */

    const struct result_job *job; /* NULL unless it is of `memslope job`, like the next */
    const struct result_forecast *forecast;
    struct {
        LIST_OF(struct result_stage);
    } stages;

    const struct result_peak *peak; /* these two only under --tick-every; else NULL */
    const struct result_timeline *timeline;
    struct {
        LIST_OF(struct result_stripped);
    } stripped;
    bool running;        /* it is a job's result so far */
    const char *written; /* when, if so */

    struct optional status; /* the command's exit status; a logged series has none */
    const struct comparison *baseline;
    const struct result_source *source;
};

struct result *result_new(enum verdict verdict);

/* Of a run that came to no launch. It is finished. */
struct result *result_of_failure(const char *reason, enum status status);

/* Copies its texts into the pool, so that it need not borrow them any longer. It can be repeated.
 */
void result_finish(struct result *result);

/* ---- Questions that several parts ask of a finished result ---- */

/* NULL if the result, which may be NULL too, has none of that name. */
const struct result_metric *result_metric(const struct result *result, const char *name);

/* That metric's, or "". */
const char *result_unit(const struct result *result, const char *metric);

/* These three are false for NULL. A metric that is not gated neither grows nor fails. */
bool metric_is_gated(const struct result_metric *metric);
bool metric_grows(const struct result_metric *metric);
bool metric_fails(const struct result_metric *metric); /* it grows, or is inconclusive */

bool metric_has_unit(const struct result_metric *metric, const char *unit);

/* Whether it is a job's `rss`, and rises only as another metric does. */
bool result_metric_follows(const struct result *result, const struct result_metric *metric);

/* The gated metric that decides the verdict, or NULL if nothing was measured or `result` is NULL.
 */
const struct result_metric *result_deciding_metric(const struct result *result);

/* The first finding that this metric's handles are left behind, or NULL. NULL matches any gated. */
const struct result_finding *result_left_handles(const struct result *result, const char *metric);

/* Whether a run grows, or was growing when it failed. False for NULL. */
bool result_shows_growth(const struct result *result);

/* Whether the command that wrote it exited with neither a pass nor a skip. */
bool result_needs_attention(const struct result *result);

/* What slopes are per: "iteration", "second", "row"; and how many of those it has. It may be NULL.
 */
const char *result_step(const struct result *result);
double result_step_count(const struct result *result);

int result_rank_count(const struct result *result);

/* The first library that is an MPI, or NULL. */
const struct result_library *result_mpi(const struct result *result);

/* Whether the program allocates there itself, through no library. False for NULL. */
bool site_is_in_program(const struct result_site *site);

/* Either may be NULL. */
bool frames_are_equal(const struct result_frame *a, const struct result_frame *b);

#endif
