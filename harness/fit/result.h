/* The verdicts on a table's series, as a result in the table's own units. */
#ifndef MEMSLOPE_FIT_RESULT_H
#define MEMSLOPE_FIT_RESULT_H

#include "analysis/series/verdict.h"
#include "fit/table.h"
#include "model/result.h"

/* In bytes, or in a column's own unit where nothing says that it is a size. 0 for not given. */
struct fit_limits {
    int64_t quantum, capacity;
};

struct result *result_from_table(const struct series_table *table, const struct fit_limits *limits);

#endif
