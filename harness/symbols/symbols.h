/*
 * Puts names on stacks. Files are opened, and addresses looked up, once for all ranks and launches.
 * Nothing fails: what cannot be named for certain stays a module and an offset. See
 * docs/reference/sites.md.
 */
#ifndef MEMSLOPE_SYMBOLS_H
#define MEMSLOPE_SYMBOLS_H

#include "record/stack_reader.h"
#include "symbols/trace.h"

/* Each costs more than the one before. */
enum trace_detail {
    TRACE_MODULES,   /* and the program's functions, which may be a static library's */
    TRACE_FUNCTIONS, /* but for the start-up code outside main() */
    TRACE_LINES,     /* and inlined calls, but not the runtime's: glibc's are slow to unpack */
    TRACE_ALL,       /* whatever a suppression could name */
};

struct symbols;

/* With `debuginfod`, missing debug files are fetched from the servers in DEBUGINFOD_URLS. */
struct symbols *symbols_new(bool debuginfod);
void symbols_free(struct symbols *symbols);

/* Says whose stacks follow. The record must stay until the last of them is traced. */
void symbols_select(struct symbols *symbols, const struct stack_record *record);

/* The frames live as long as `symbols`, and equal frames of equal detail are the same pointer. */
struct trace symbols_trace(struct symbols *symbols, const struct stack *stack,
                           enum trace_detail detail);

const struct stack_record *symbols_selected(const struct symbols *symbols);

/* One that a trace has passed through, or NULL. */
const struct module *symbols_module_named(const struct symbols *symbols, const char *name);

/* NULL in generated code. */
const struct module *symbols_module(struct symbols *symbols, struct stack_frame frame);

struct variable {
    const struct module *module; /* may be NULL */
    char *name;                  /* likewise; the caller frees it */
    uint64_t offset;             /* of its start, if it has a name */
};

/* At the byte before a frame's address. */
struct variable symbols_variable(struct symbols *symbols, struct stack_frame frame);

/* A hash that is the same for the same calls in any process. It opens no symbol table. */
uint64_t symbols_stack_key(struct symbols *symbols, const struct stack *stack);

#endif
