/* The memory of the process that is looked at. Nothing here makes a page of it resident. */
#ifndef MEMSLOPE_HOLDERS_TARGET_H
#define MEMSLOPE_HOLDERS_TARGET_H

#include "holders/effort.h"

#include <stdbool.h>
#include <sys/types.h>

enum { PAGE = 4096, WORD = sizeof(uint64_t), PIECE = 256 << 10 };

enum region_kind {
    REGION_MODULE, /* a private mapping of a file, or the zeroed variables after one */
    REGION_LIBC,   /* likewise */
    REGION_ANONYMOUS,
    REGION_SHARED,
    REGION_BREAK, /* [heap] */
};

/* A readable mapping. */
struct region {
    uint64_t start, end, file_offset;
    uint64_t live_from; /* in a stack, what lies below this is left over from earlier calls */
    enum region_kind kind;
    bool is_own_stack; /* nothing else can lie in it, if a thread runs on it */
    bool is_memslopes;
    const char *path; /* of a file, or NULL */
};

struct target {
    pid_t pid;
    struct look_request request;
    int pagemap;                            /* the caller closes it, unless it is -1 */
    ARRAY_OF(struct region) regions;        /* by address */
    ARRAY_OF(struct look_range) own_ranges; /* likewise */
    uint64_t *piece;
};

/* Once every thread has stopped. */
void target_open(struct target *target);

/* Only for memory that is known to be in use. */
bool target_read(const struct target *target, uint64_t address, void *copy, size_t size);
uint64_t target_word(const struct target *target, uint64_t address); /* 0 if it cannot be read */

struct region *target_region(const struct target *target, uint64_t address); /* or NULL */

/* Whole pages, which never cross a multiple of PIECE. */
struct piece {
    uint64_t start, end;
    const uint64_t *words;
};

/* Visits, in order, the pages of a range that the process has written to. It does not nest. */
void target_stream(const struct target *target, struct look_range range, bool shared,
                   void (*visit)(void *context, struct piece piece), void *context);

#endif
