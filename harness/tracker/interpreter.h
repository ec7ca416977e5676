/* How a probe adds an interpreter's frames to every stack. The rules are those of probe.h. */
#ifndef MEMSLOPE_INTERPRETER_H
#define MEMSLOPE_INTERPRETER_H

#include "record/look_format.h"

#include <stdbool.h>
#include <stddef.h>

struct script_frame {
    uint32_t function; /* from memslope_probe_function(); 0 for a frame that is not to be shown */
    uint32_t line;
    bool ends_call; /* it is the outermost that one call of the evaluator runs */
    bool imports;   /* it belongs to the machinery that loads modules */
};

/* The functions are asked about the calling thread, from within its malloc(). */
struct interpreter {
    /* A hash of all its frames, mixed into `key`; or 0 if it has none. This is the hot path. */
    uint64_t (*position)(uint64_t key);

    const void *(*innermost)(void);
    const void *(*read_frame)(const void *frame, struct script_frame *read); /* gives its caller */

    void (*describe)(struct look_python *python); /* at a tick, for the search for holders */

    struct look_range evaluator[2]; /* the function that runs scripts, and its rarely run part */
    bool has_own_module;            /* and is not linked into some other program */
};

/* Laid out as Python's. */
struct object_allocator {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
};

#pragma GCC visibility push(default)

/* The argument must last. A process has one interpreter at most. */
void memslope_probe_add_interpreter(const struct interpreter *interpreter);

/* The same number for the same texts, which are copied. 0 if there is no more room. */
uint32_t memslope_probe_function(const char *file, const char *name);

/* A quicker way to malloc() and free(), with which it can be mixed; or NULL. Not for signal
 * handlers. */
const struct object_allocator *memslope_probe_object_allocator(void);

#pragma GCC visibility pop

#endif
