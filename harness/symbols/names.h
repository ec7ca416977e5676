/* From the names that the linker knows to the one that a person would look for. */
#ifndef MEMSLOPE_NAMES_H
#define MEMSLOPE_NAMES_H

#include "support/text.h"

/* Demangles C++, Fortran and Cython, and drops the suffix of a clone. The caller frees. */
char *name_readable(const char *symbol);

/*
 * The readable public name of a function with these symbols, of which there is at least one.
 * `declared` is its name in the debug information, or NULL. The caller frees.
 */
char *name_preferred(const struct string_list *symbols, const char *declared);

/* Without return type, template arguments and parameters: "ns::cache::add". The caller frees. */
char *name_brief(const char *function);

/* Whether the tracker counts the calls of this symbol: malloc and its family, or operator new. */
bool name_is_allocator(const char *symbol);

/* Whether a brief name reads as that of a helper that allocates for others: "checked_malloc". */
bool name_is_like_allocator(const char *function);

#endif
