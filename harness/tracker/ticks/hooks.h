/* The table through which memslope.h reaches the marks. */
#ifndef MEMSLOPE_TICKS_HOOKS_H
#define MEMSLOPE_TICKS_HOOKS_H

#include <memslope.h>

/* Where the ticks come from elsewhere, the program's own do not count. */
const struct memslope_hooks *hooks_for_program(void);

#endif
