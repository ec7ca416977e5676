/* What the probe changes in how Python takes and returns memory. */
#ifndef MEMSLOPE_PROBES_PYTHON_ALLOCATORS_H
#define MEMSLOPE_PROBES_PYTHON_ALLOCATORS_H

#include <stdbool.h>

/* `is_early` says that main() has not begun. False if Python lacks a function that this needs. */
bool allocators_start(int (*is_finalizing)(void), bool is_early);

/* With the GIL, whenever it suits: if Python's objects come straight from malloc(), speeds that up.
 */
void allocators_replace_malloc(void);

#endif
