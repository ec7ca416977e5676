/* A folder for one test to work in. */
#ifndef MEMSLOPE_TEST_SCRATCH_H
#define MEMSLOPE_TEST_SCRATCH_H

#include "support/files.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

static char *scratch;

static inline void scratch_enter(void)
{
    scratch = folder_make_scratch(NULL);
    ck_assert(scratch && chdir(scratch) == 0);
}

static inline void scratch_leave(void)
{
    folder_remove(scratch);
    free(scratch);
}

#endif
