/* Files, lines and inlined functions, from one module's DWARF. */
#ifndef MEMSLOPE_SOURCE_H
#define MEMSLOPE_SOURCE_H

#include <elfutils/libdw.h>
#include <stddef.h>
#include <stdint.h>

/* Where one function is at an address. Any member may be NULL or 0. */
struct source_position {
    const char *name, *linkage_name; /* these live as long as the Dwarf */
    char *file;                      /* the caller frees it */
    int line;
};

struct source;

struct source *source_index(Dwarf *dwarf);
void source_free(struct source *source);

/*
 * The functions at an address, innermost first: all but the last are inlined. Returns their number,
 * which is 0 where there is no debug information. The caller frees *positions.
 */
size_t source_locate(struct source *source, uint64_t address, struct source_position **positions);

/* An address within the tail call of the function at `start`, if it has exactly one; else 0. */
uint64_t source_sole_tail_call(struct source *source, uint64_t start);

#endif
