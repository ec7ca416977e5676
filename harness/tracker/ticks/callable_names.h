/* What a process that never ticked could have called, from which the command makes its hint. */
#ifndef MEMSLOPE_CALLABLE_NAMES_H
#define MEMSLOPE_CALLABLE_NAMES_H

#include <stdint.h>

/* Adds to the launch's FILE_CALLABLE. */
void callable_names_write(int64_t skipped_calls);

#endif
