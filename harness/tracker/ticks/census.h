/* What a process that never ticked could have called, from which the command makes its hint. */
#ifndef MEMSLOPE_CENSUS_H
#define MEMSLOPE_CENSUS_H

#include <stdint.h>

/* Adds to the launch's FILE_CENSUS. */
void census_write(int64_t skipped_calls);

#endif
