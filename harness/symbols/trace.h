/* A stack with names on it. Plain data: everything that it points to belongs to `struct symbols`.
 */
#ifndef MEMSLOPE_TRACE_H
#define MEMSLOPE_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct module {
    const char *name;      /* "libhdf5.so.310" */
    const char *path;      /* as the loader found it */
    const char *real_path; /* with links resolved */
    bool is_program;
    bool is_runtime; /* the C, C++ or Fortran runtime, an allocator, or memslope's own code */

    /* Where Python runs. Its interpreter and standard library are runtime too. */
    bool is_interpreter;
    bool is_script;      /* a source file */
    bool is_generated;   /* a script that has no file, such as "<string>" */
    const char *package; /* the installed one that it belongs to, or NULL */
};

enum frame_kind {
    FRAME_CALL,
    FRAME_INLINED,     /* into the next frame */
    FRAME_TAIL_CALLED, /* gone from the stack, and known from its caller's call instruction */
    FRAME_SCRIPT,      /* a line of Python */
};

struct frame {
    enum frame_kind kind;
    const struct module *module; /* NULL in generated code */
    uint64_t offset;             /* of the call, as addr2line takes it */
    const char *function;        /* demangled; NULL if unknown */
    const char *const *symbols;  /* all its names as the linker spells them, then NULL */
    const char *file;            /* NULL if unknown */
    int line;                    /* 0 if unknown */
};

struct trace {
    const struct frame **frames; /* innermost first; whoever asked for the trace frees this array */
    size_t count;
    const struct frame *allocator; /* what the first frame called: malloc, say. NULL if unknown */
};

#endif
