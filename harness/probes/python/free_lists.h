/* Python keeps freed objects of a few types for reuse, so a block's stack is of its first use. */
#ifndef MEMSLOPE_PROBES_PYTHON_FREE_LISTS_H
#define MEMSLOPE_PROBES_PYTHON_FREE_LISTS_H

#include "model/python_layout.h"

/* Before Python runs. It does nothing unless this launch is to be without free lists. */
void free_lists_prepare(const struct python_layout *layout);

/* With the GIL, once Python's types are ready. */
void free_lists_turn_off(void);

#endif
