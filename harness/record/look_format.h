/*
 * A look: the supervisor stops a process at a tick, and finds what points to each of its blocks.
 *
 * The tracker connects to the supervisor's socket and sends a request. The answer is a series of
 * entries, up to the end of the stream. The tracker puts its stack record's numbers in place of the
 * stacks' ids, and appends the entries to the look record.
 */
#ifndef MEMSLOPE_LOOK_FORMAT_H
#define MEMSLOPE_LOOK_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

/* The look record's path is that of the process's record, with this appended. */
#define LOOK_RECORD_SUFFIX ".looks"

struct look_range {
    uint64_t start, size;
};

/* Zeroed if the process runs no Python that the probe knows. */
struct look_python {
    uint32_t minor;
    uint64_t type_of_types, first_thread;
    struct look_range image; /* of the interpreter, if it has a module to itself */
};

/* Addresses are the asking process's. */
struct look_request {
    int32_t thread;
    uint32_t granule_bits; /* of the shadow map */
    uint64_t shadow_leaves;
    uint64_t own_ranges, own_range_count; /* an array of struct look_range: the tracker's memory */
    struct look_range own_image;
    uint64_t changed_stacks; /* a bit for each id: it has changed in the loop */
    struct look_python python;
    uint8_t glibc_allocator, quarantine;
    uint8_t moves_break; /* others than the allocator have memory in [heap] */
};

enum look_outcome {
    LOOK_DONE,
    LOOK_REFUSED, /* ptrace is not allowed */
    LOOK_DEBUGGED,
    LOOK_UNSUPPORTED,
    LOOK_OUT_OF_TIME,
    LOOK_OUT_OF_ROOM,
    LOOK_DISTURBED, /* a thread would not stop, or the process ended */
    LOOK_OUTCOMES,
};

enum root_kind {
    ROOT_VARIABLE, /* of a module */
    ROOT_LOCAL,
    ROOT_THREAD_LOCAL,
    ROOT_THREAD, /* its registers or its stack, in no known function */
    ROOT_MAPPING,
    ROOT_SHARED,
    ROOT_OTHERS, /* all that are too small to list */
    ROOT_PYTHON, /* a variable of a module or a class, or an attribute */
    ROOT_PYTHON_LOCAL,
    ROOT_COLLECTOR, /* Python's lists of all containers, which keep nothing alive */
    ROOT_KINDS,
};

enum look_entry_kind {
    LOOK_ENTRY_START = 1,
    LOOK_ENTRY_LOST,
    LOOK_ENTRY_HELD,   /* by one root */
    LOOK_ENTRY_END,    /* a look without this was cut off */
    LOOK_ENTRY_CACHED, /* the part of what is held that lies in one known cache */
    LOOK_ENTRY_CACHE,  /* all of that cache, with no stack */
    LOOK_ENTRY_BEYOND, /* likewise, those of its kind that are past their limits or have none */
};

enum { LOOK_PATH_LENGTH = 6 };

/*
 * What is known of a Python variable. These texts follow its entry, each with its NUL, padded to
 * whole entries. In the record they are a stack of three frames: the variable in its file, the
 * function whose local it is, and the file of the class that it is an attribute of.
 */
enum { LOOK_NAME_SIZE = 1024 };
struct look_names {
    char file[LOOK_NAME_SIZE], variable[LOOK_NAME_SIZE];
    char function[LOOK_NAME_SIZE], container[LOOK_NAME_SIZE];
};

static inline bool root_is_pythons(uint32_t kind)
{
    return kind == ROOT_PYTHON || kind == ROOT_PYTHON_LOCAL;
}

struct look_amount {
    int64_t bytes, blocks;
};

/* Caches of one kind. Amounts are in the library's own bytes. */
struct look_cache {
    uint32_t id;    /* an enum cache_id */
    uint32_t count; /* of those that are not empty, whose limits add up to `limit` */
    int64_t used, used_in_full, limit;
    int64_t room; /* that all have left */
};

struct look_entry {
    uint32_t kind;
    uint32_t stack; /* whose blocks these are */
    struct look_amount amount;
    union {
        struct {
            int64_t iteration;
            uint32_t outcome;
        } start;
        struct {
            /*
             * From the supervisor, the address of the variable, or one in the local's function. In
             * the record, a stack whose only frame follows that address; or 0. For Python, the
             * size of its names, and then their stack.
             */
            uint64_t place;
            uint32_t root_kind;
            uint32_t path_length;
            uint32_t path[LOOK_PATH_LENGTH]; /* the stacks of the blocks between, from the root */
        } held;
        struct look_cache cache;
    };
};

#endif
