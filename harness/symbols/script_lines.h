/* The frames of a stack record's Python lines. Equal ones are the same pointer, on any rank. */
#ifndef MEMSLOPE_SYMBOLS_SCRIPT_LINES_H
#define MEMSLOPE_SYMBOLS_SCRIPT_LINES_H

#include "record/stack_reader.h"
#include "support/map.h"
#include "symbols/trace.h"

/* Zeroed is ready. */
struct script_lines {
    struct map files, functions;
    const struct stack_record *record;
    struct named_function **selected; /* one for each of the record's; NULL until it is needed */
};

void script_lines_select(struct script_lines *lines, const struct stack_record *record);
void script_lines_free(struct script_lines *lines);

/* For the address of a frame that is STACK_IN_SCRIPT. They last until the lines are freed. */
const struct module *script_lines_module(struct script_lines *lines, uint64_t address);
const struct frame *script_lines_frame(struct script_lines *lines, uint64_t address);

#endif
