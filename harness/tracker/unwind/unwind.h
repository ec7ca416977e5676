/* The x86-64 unwinder. It takes no lock, and survives any content of the stack. */
#ifndef MEMSLOPE_UNWIND_H
#define MEMSLOPE_UNWIND_H

#include "tracker/unwind/backtrace.h"

/* A word of the stack that an unwind read. */
struct stack_word {
    uint64_t value;
    int32_t offset; /* from the frame where the unwind began */
    uint32_t hint;  /* the cache's to use */
};

/*
 * The words in the order they were read. Each one's place follows from the values before it, and
 * together they decide the whole stack.
 */
struct word_log {
    struct stack_word *words;
    size_t capacity;
    size_t count;      /* may pass the capacity */
    bool out_of_reach; /* an offset did not fit, as from an alternate signal stack */
};

/* `frame` is __builtin_frame_address(0) of a function that has not yet returned. */
void unwind(const void *frame, struct backtrace *backtrace, struct word_log *log);

#endif
