/* Allocation for the command. Running out ends it with STATUS_FAILED, so callers need no check. */
#ifndef MEMSLOPE_MEMORY_H
#define MEMSLOPE_MEMORY_H

#include "support/error.h"

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL      __attribute__((returns_nonnull))

NEVER_NULL void *memory_or_exit(void *block); /* for what another function has allocated */
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Makes room for element `count` of an array that only this function has sized, and zeroes it. */
NEVER_NULL void *array_extend(void *items, size_t count, size_t size);

/* Appends a zeroed element to an array, which starts as NULL and 0, and points to it. */
#define ARRAY_PUSH(items, count)                                                                   \
    ((items) = array_extend((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

#endif
