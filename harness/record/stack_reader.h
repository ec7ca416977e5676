/*
 * One process's allocation stacks, as the command reads them.
 *
 * The tracker notes every stack's level at the same few hundred ticks, the checkpoints. So the
 * series of any set of stacks can be added point by point, and all stacks of the heap add up to the
 * heap at those ticks.
 */
#ifndef MEMSLOPE_STACK_READER_H
#define MEMSLOPE_STACK_READER_H

#include "record/stack_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An object file that was loaded at some time. One that was loaded twice is listed once. */
struct stack_module {
    char *path;     /* absolute where the process could tell; the vDSO has only a name */
    char *build_id; /* in lower-case hexadecimal, or NULL */
    bool is_program;
};

/* A function of a Python program. */
struct stack_function {
    char *file, *name;
};

#define STACK_NO_MODULE UINT32_MAX
#define STACK_IN_SCRIPT (UINT32_MAX - 1)

struct stack_frame {
    /*
     * A return address, as a virtual address of the module's ELF file: the call is at address - 1.
     * That holds for a frame that a signal interrupted too. In generated code there is no module,
     * and the address is the process's. In a script, it is the script_address() of a line, with an
     * index into the record's functions.
     */
    uint64_t address;
    uint32_t module; /* an index into the record's modules, STACK_NO_MODULE or STACK_IN_SCRIPT */
};

/* From this checkpoint until the next change, the stack held `level`. */
struct stack_change {
    size_t checkpoint;
    int64_t level;
};

struct stack {
    const char *metric; /* "heap", "mpi.requests", ...: one pointer for each name in a record */

    /*
     * Innermost first, starting in the function that called the allocator. There are none in a
     * metric's catch-all stack, which holds whatever could not be given a stack of its own.
     */
    struct stack_frame *frames;
    size_t frame_count;
    bool truncated; /* too deep, so some frames in the middle are missing */

    bool is_left_out; /* set by the command: it only fills a known cache, or is a drain */

    /* Levels: live bytes, or handles. */
    int64_t before;  /* when the loop started */
    int64_t last;    /* at the last checkpoint */
    int64_t at_exit; /* after all destructors; means nothing unless the record has `exited` */
    int64_t at_peak; /* at the process's highest point; likewise with `has_peak` */

    struct stack_change *changes; /* in order; none if the level stayed at `before` */
    size_t change_count;
};

/* An entry for --log-allocs. */
struct logged_allocation {
    enum allocation_kind kind;
    int64_t size;
    int64_t iteration;         /* the one under way, from 1; 0 before the loop */
    const struct stack *stack; /* for its frames; NULL if the call could not be seen */
    char *name;                /* the file or segment that a mapping shows, or NULL */
};

/* Owns everything that it points to. */
struct stack_record {
    struct stack_module *modules;
    size_t module_count;
    struct stack_function *functions;
    size_t function_count;

    /* Those that held something at the loop's start, a checkpoint or exit, or that were logged. */
    struct stack *stacks;
    size_t stack_count;

    int64_t *checkpoints; /* rising iterations, from 1: each was taken after that many */
    size_t checkpoint_count;
    double *times; /* of the first so many, in seconds: ticks stand still while a look is taken */
    size_t time_count;

    struct logged_allocation *allocations; /* in the order they were made */
    size_t allocation_count;
    int64_t allocations_dropped; /* after the log was full */

    char **metrics;
    size_t metric_count;

    bool has_peak;
    bool exited;       /* the process ran its destructors, so `at_exit` is known */
    bool overflowed;   /* a table filled up, and later stacks went to the catch-all */
    bool changed_user; /* it is cut short because the process dropped root */
    bool cut_short; /* the file ends in mid-write, as on a full disk; what came before is sound */
};

/*
 * Reads a stack record, which may be that of a killed process. Returns 0, or -1 with an error if
 * the file is missing, damaged or of another format. There is no file for a process that made no
 * mark, nor under --no-stacks unless allocations are logged.
 */
int stack_record_read(const char *path, struct stack_record *record);
void stack_record_free(struct stack_record *record);

/* Forgets the checkpoints after this iteration, but keeps the first. */
void stack_record_cut(struct stack_record *record, int64_t iteration);

#endif
