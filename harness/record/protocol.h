/* How the command, the rank supervisor and the tracker find each other. All ship together. */
#ifndef MEMSLOPE_PROTOCOL_H
#define MEMSLOPE_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

/* Settings: environment variables that the supervisor sets for the program. Numbers are decimal. */
#define SETTING_FOLDER     "MEMSLOPE_FOLDER" /* absolute; where this launch's files go */
#define SETTING_ITERATIONS "MEMSLOPE_ITERATIONS"
#define SETTING_QUARANTINE "MEMSLOPE_QUARANTINE" /* bytes */
#define SETTING_MAX_GROWTH "MEMSLOPE_MAX_GROWTH" /* bytes */
#define SETTING_MAX_WRITES "MEMSLOPE_MAX_WRITES" /* bytes */
#define SETTING_MAX_TIME   "MEMSLOPE_MAX_TIME"   /* nanoseconds of the loop */
#define SETTING_STACKS     "MEMSLOPE_STACKS"     /* 0 to count only */
#define SETTING_LOG_ALLOCS "MEMSLOPE_LOG_ALLOCS" /* bytes, at least 1 */
#define SETTING_WATCH      "MEMSLOPE_WATCH"      /* as for --watch, with ',' between them */
#define SETTING_PROBES     "MEMSLOPE_PROBES"     /* modules' paths, with ':' between them */
#define SETTING_MPI_QUEUES "MEMSLOPE_MPI_QUEUES" /* 1 to sample them */
#define SETTING_FREE_LISTS "MEMSLOPE_FREE_LISTS" /* 0 to have the probes turn libraries' off */
#define SETTING_TICK_ON    "MEMSLOPE_TICK_ON"    /* a function's name, or empty */
#define SETTING_TICK_EVERY "MEMSLOPE_TICK_EVERY" /* nanoseconds */
#define SETTING_SKIP_TICKS "MEMSLOPE_SKIP_TICKS"
#define SETTING_REPEAT     "MEMSLOPE_REPEAT"     /* 1 to preload the repeater */
#define SETTING_PYTHON     "MEMSLOPE_PYTHON"     /* the folder of memslope.py, or empty */
#define SETTING_SUPERVISOR "MEMSLOPE_SUPERVISOR" /* its process id */
#define SETTING_LOOK_TIME                                                                          \
    "MEMSLOPE_LOOK_TIME" /* nanoseconds of CPU for one look; 0 for no looks                        \
                          */
#define SETTING_LOOK_AFTER                                                                         \
    "MEMSLOPE_LOOK_AFTER" /* nanoseconds: a quicker launch is not the last                         \
                           */
#define SETTING_LOOK_SOCKET "MEMSLOPE_LOOK_SOCKET" /* the supervisor's abstract name */
/* From the user: the variable in which some other launcher gives the rank. */
#define SETTING_RANK_VARIABLE "MEMSLOPE_RANK_VARIABLE"
/* The limits hold only in a loop that took its count from memslope_begin(). */
#define SETTING_LIMITS_NEED_BEGIN "MEMSLOPE_LIMITS_NEED_BEGIN"

/* 1 to keep an interpreter's own frames, which a suppression may name. */
#define SETTING_WHOLE_STACKS "MEMSLOPE_WHOLE_STACKS"

/* A probe's module lies beside the tracker, under this and the probe's name and ".so". */
#define PROBE_FILE_PREFIX "memslope-probe-"

#define SUPERVISOR_FILE "memslope-rank"
#define TRACKER_FILE    "libmemslope-tracker.so"
#define REPEATER_FILE   "libmemslope-repeater.so" /* also beside the tracker */

/* The CUDA driver loads the module that this names. The supervisor sets it to the probe's. */
#define CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

/* The files in a launch's folder. */
#define FILE_LOADED        "loaded"  /* empty: some process loaded the tracker */
#define FILE_FAULT         "fault"   /* a symbolic link whose text says why a count is wrong */
#define FILE_RECORD_SUFFIX ".record" /* a struct record for each process that made a mark */
#define FILE_EXIT_SUFFIX   ".exit"   /* a struct exit_note for each rank */
#define FILE_FAMILY_SUFFIX ".family" /* a struct family for each host and supervisor */

/* Text that --tick-on leaves if it never ticks. Each line starts with one of the tags. */
#define FILE_CALLABLE     "callable"
#define CALLABLE_IMPORT   "imports "  /* a function that some module imports */
#define CALLABLE_EXPORTER "exporter " /* a module that defines the function */
#define CALLABLE_SKIPPED  "skipped "  /* the number of calls, which were all skipped */

/* Under --tick-every: tools of a script's pipelines, which are seldom its real program. */
#define FILTER_PROGRAMS " sleep cat tee tail grep sed awk gzip "

enum exit_state { EXIT_RUNNING, EXIT_ENDED, EXIT_NOT_STARTED };

/* Written by a rank's supervisor when it starts the program, and again when that ends. */
struct exit_note {
    int32_t rank, world_size;
    int32_t pid;
    int32_t state;
    int32_t status;    /* EXIT_ENDED: from waitpid(); EXIT_NOT_STARTED: errno */
    int32_t signalled; /* the supervisor got a signal as well, so the cause lies elsewhere */
    int64_t ended_at;  /* CLOCK_REALTIME in nanoseconds: the first failure causes the others */
};

/* Each process that --repeat chose keeps a note up to date, with its latest output beside it. */
#define FILE_PASS_SUFFIX   ".pass"
#define FILE_OUTPUT_SUFFIX ".output" /* after the note's whole name */

struct pass_note {
    int32_t rank, pid;
    int64_t pass; /* the one that it is in, from 1 */
    int32_t is_last;
    int32_t status;    /* that it gave exit(), if not 0 */
    char refusal[128]; /* why it cannot be repeated */
    char program[64];
};

/* What launchers set, in order of precedence, up to an empty row. A size may be NULL. */
extern const struct rank_variables {
    const char *rank, *size;
} rank_variables[];

/* What the launcher told this process, before MPI_Init. Without one: rank 0, and a size of 0. */
int protocol_rank(void);
int protocol_world_size(void);

void family_file_name(char *name, size_t size, const char *host, int supervisor);

#endif
