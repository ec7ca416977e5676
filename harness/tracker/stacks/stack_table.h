/* Gives each distinct stack a small number for the life of the process. Lock-free. */
#ifndef MEMSLOPE_STACK_TABLE_H
#define MEMSLOPE_STACK_TABLE_H

#include "tracker/unwind/backtrace.h"

/*
 * A stack belongs to one metric: the same frames under another metric are another stack. Metric 0
 * is the heap. The first ids are the metrics' catch-all stacks, which have no frames.
 */
enum { STACK_ID_BITS = 21, MAX_STACKS = 1 << STACK_ID_BITS, MAX_STACK_METRICS = 64 };
enum { STACK_METRIC_HEAP = 0 };

struct known_stack {
    uint16_t frame_count;
    uint8_t metric;
    bool truncated;
    const uint64_t *frames;
};

/* Each gives the metric's catch-all when the table is full. */
uint32_t stack_table_add(struct backtrace *backtrace);
uint32_t stack_table_under_metric(uint32_t id, unsigned metric);

struct known_stack stack_table_get(uint32_t id);

/* For a stack that there is no room to keep apart: notes that, and gives the metric's catch-all. */
uint32_t stack_table_overflow(unsigned metric);
bool stack_table_overflowed(void);

/* The name must last as long as the process. Gives the heap's number if there are too many. */
unsigned stack_metric_number(const char *name);
const char *stack_metric_name(unsigned number);

#endif
