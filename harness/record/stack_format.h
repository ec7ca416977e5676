/*
 * The stack record: a journal that the tracker only appends to, so that whatever stops the process
 * leaves a sound prefix.
 *
 * After the magic come entries, each a tag and its fields. A number is unsigned LEB128; a signed
 * one is zigzag-coded first; text is a length and that many bytes. Modules, functions, metrics and
 * stacks are numbered from 1 in the order of their entries, which come before any use. 0 stands for
 * none.
 */
#ifndef MEMSLOPE_STACK_FORMAT_H
#define MEMSLOPE_STACK_FORMAT_H

#include <stdint.h>

/* The stack record's path is that of the process's record, with this appended. */
#define STACK_RECORD_SUFFIX ".stacks"

#define STACK_RECORD_MAGIC "memslope stacks 1\n"

/* Under --tick-every, stacks have this metric too: the part of their `mapped` that takes memory. */
#define STACK_METRIC_TOUCHED "mapped, touched"

enum stack_entry {
    STACK_ENTRY_MODULE = 1, /* is the program, path, build id as raw bytes */
    STACK_ENTRY_METRIC,     /* name */
    STACK_ENTRY_STACK,      /* metric, truncated, count of frames, then each's module and address */
    STACK_ENTRY_CHANGE,     /* stack, signed amount; counts once one of the next three follows */
    STACK_ENTRY_START,      /* the loop starts */
    STACK_ENTRY_CHECKPOINT, /* iteration */
    STACK_ENTRY_EXIT,       /* the destructors have run */
    STACK_ENTRY_ALLOCATION, /* kind, size, iteration, stack, name */
    STACK_ENTRY_DROPPED,    /* how many allocations the log has had no room for, in all */
    STACK_ENTRY_OVERFLOW,   /* stacks have begun to go to the catch-all */
    STACK_ENTRY_FUNCTION,   /* of a script: file, name */

    /* Only under --tick-every. */
    STACK_ENTRY_TIME,        /* of the last checkpoint: nanoseconds of CLOCK_MONOTONIC */
    STACK_ENTRY_PEAK_CHANGE, /* stack, signed amount since that checkpoint; counts with the next */
    STACK_ENTRY_PEAK,        /* the process holds more than ever, so this replaces the one before */
};

/* A script's frame has no module, and this plus a script_address() for its address. */
#define STACK_SCRIPT_FRAME (UINT64_C(1) << 48)

enum { SCRIPT_LINE_BITS = 24, SCRIPT_LINES = 1 << SCRIPT_LINE_BITS };

static inline uint64_t script_address(uint64_t function, uint32_t line)
{
    return function << SCRIPT_LINE_BITS | (line < SCRIPT_LINES ? line : 0);
}

enum allocation_kind { ALLOCATION_HEAP, ALLOCATION_MAPPING, ALLOCATION_SHARED };

static inline uint64_t zigzag_encode(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline int64_t zigzag_decode(uint64_t code)
{
    return (int64_t)(code & 1 ? ~(code >> 1) : code >> 1);
}

#endif
