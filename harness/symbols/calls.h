/*
 * What a call instruction calls. A function that ends in a tail call leaves no frame, and the
 * allocator's frame is not recorded, but the caller's code still names them. x86-64 only.
 */
#ifndef MEMSLOPE_CALLS_H
#define MEMSLOPE_CALLS_H

#include "symbols/ranges.h"

#include <libelf.h>

/* Both are empty for a call through a pointer. */
struct call_target {
    const char *import; /* the symbol that the loader binds; lives as long as the Elf */
    uint64_t address;   /* else where the call leads, if the bytes before the return are a call */
};

/* The symbol that the loader stores in each slot of the global offset table. */
struct ranges calls_read_imports(Elf *elf);

struct call_target calls_decode(Elf *elf, const struct ranges *imports, uint64_t return_address);

#endif
