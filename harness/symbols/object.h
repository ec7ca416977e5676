/*
 * One module's ELF file. Each table is read when it is first needed. A file that is missing, or is
 * not the build that the process loaded, answers every question with nothing.
 */
#ifndef MEMSLOPE_OBJECT_H
#define MEMSLOPE_OBJECT_H

#include "record/stack_reader.h"
#include "support/text.h"
#include "symbols/calls.h"
#include "symbols/source.h"
#include "symbols/trace.h"

struct object;

struct object *object_open(const struct stack_module *loaded, bool debuginfod);
void object_join_python(struct object *object); /* it is in a process that runs Python */
void object_close(struct object *object);

const struct module *object_module(const struct object *object);

/* Adds the names of the function whose extent holds the address. Returns its start, or 0. */
uint64_t object_function_at(struct object *object, uint64_t address, struct string_list *symbols);

/* The name of the variable whose extent holds the address, or NULL. Moves that to its start. */
const char *object_variable_at(struct object *object, uint64_t *address);

/* The address of a function that other modules can call, or 0. memslope's stand-ins are not. */
uint64_t object_find_export(struct object *object, const char *symbol);

/* As source_locate(), source_sole_tail_call() and calls_decode(). */
size_t object_locate(struct object *object, uint64_t address, struct source_position **positions);
uint64_t object_sole_tail_call(struct object *object, uint64_t start);
struct call_target object_call_target(struct object *object, uint64_t return_address);

#endif
