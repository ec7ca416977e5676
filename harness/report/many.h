/* Several results, seen as the tests of one sweep. It lives in the pool. */
#ifndef MEMSLOPE_REPORT_MANY_H
#define MEMSLOPE_REPORT_MANY_H

#include "model/result_files.h"

/* Of the runs and fits among them. */
const struct sweep *many_as_sweep(struct result_files files);

/* Whether those are too many to read one by one. */
bool many_are_grouped(struct result_files files);

static inline bool file_is_one_run(const struct result_file *file)
{
    return !file->scan && !file->sweep;
}

#endif
