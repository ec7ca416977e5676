/* Runs a command to its end, and leaves none of its processes behind. */
#ifndef MEMSLOPE_PROCESS_H
#define MEMSLOPE_PROCESS_H

#include "support/text.h"

#include <sys/types.h>

struct process_spec {
    char *const *argv;
    const struct string_list *environment; /* NAME=VALUE to add to ours, NAME to remove; or NULL */
    double timeout;                        /* seconds; 0 for none */
    char **output; /* if set, receives standard output and error, for the caller to free */

    double grace; /* seconds to end in after a SIGTERM, if it may need more than a few */

    bool may_leave_processes; /* once it has ended by itself, as when it starts a server */

    /* If set, it is called now and then while the command runs, and ends it by returning false. */
    bool (*look)(void *context, double seconds);
    void (*pulse)(void *context, double seconds); /* likewise, but once a second */
    void *context;

    /* If set, it is called at once, in another process, if we are killed while the command runs. */
    void (*orphaned)(void);

    /* If set, it is given the command's id once all its processes have ended, even if we have. */
    void (*tidy)(pid_t command);
};

struct process_outcome {
    int status; /* from waitpid() */
    bool timed_out;
    double seconds;
    double most_resident; /* bytes, in the largest of its processes that were waited for */
};

/* Fails only if the command could not be started. */
int process_run(const struct process_spec *spec, struct process_outcome *outcome);

/* From here on, SIGINT, SIGTERM and SIGHUP end the running command in place of memslope. */
void process_catch_interrupts(void);

/* From here on, SIGUSR1 and SIGUSR2 are passed on to the running command. */
void process_relay_signals(void);

/* The signal that asked memslope to stop, or 0. */
int process_interrupt(void);

/* For a forked child that is to clean up after one. */
void process_forget_interrupt(void);

/* Seconds, on the clock that time-outs use. */
double process_clock(void);

/* "SIGINT" */
const char *process_signal_name(int number);

/* "exited with status 3", "was killed by SIGSEGV (signal 11, ...)". The caller frees it. */
char *process_describe_status(int status);

#endif
