/* The kernel's list of this process's mappings, which is right whoever has bypassed libc. */
#ifndef MEMSLOPE_MAPS_H
#define MEMSLOPE_MAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    bool accessible, writable, shared;
    uint64_t device, inode; /* as stat() gives them; 0 without a file */
    const char *name;       /* a path, a name such as "[heap]", or empty; valid during the visit */
};

/* Private memory that has no file, whatever name the kernel or the program has given it. */
bool mapping_is_anonymous(const struct mapping *mapping);

/* Visits each mapping in address order. One thread at a time. False, with errno, on failure. */
bool maps_visit(void (*visit)(const struct mapping *mapping, void *context), void *context);

/* The same from any thread, with a buffer of its own that the longest line must fit. */
bool maps_visit_using(char *buffer, size_t size,
                      void (*visit)(const struct mapping *mapping, void *context), void *context);

#endif
