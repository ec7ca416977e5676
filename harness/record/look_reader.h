/* What the looks at one process found, as the command reads it. */
#ifndef MEMSLOPE_LOOK_READER_H
#define MEMSLOPE_LOOK_READER_H

#include "record/look_format.h"
#include "record/stack_reader.h"

/* Zeroed is one that was not made, and has no entries. */
struct look {
    int64_t iteration;
    struct look_entry *entries; /* by stack */
    size_t count;
};

struct look_record {
    struct look earlier, later; /* the last that succeeded is `later` */
    unsigned failures;          /* a bit for each enum look_outcome that another had */
};

/*
 * Reads the looks up to an iteration. A missing file has none, and a
 * damaged one those before the damage.
 */
struct look_record look_record_read(const char *path, int64_t last_iteration);
void look_record_free(struct look_record *record);

struct look_entries {
    const struct look_entry *items;
    size_t count;
};

struct look_entries look_entries_of(const struct look *look, const struct stack_record *stacks,
                                    const struct stack *stack);

/* The stack that an entry gives by its number, or NULL. */
const struct stack *look_stack(const struct stack_record *stacks, uint64_t number);

#endif
