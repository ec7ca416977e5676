/* The schemas of what memslope stores. */
#ifndef MEMSLOPE_MODEL_SCHEMA_FORMATS_H
#define MEMSLOPE_MODEL_SCHEMA_FORMATS_H

#include "model/scan.h"
#include "model/schema/schema.h"
#include "model/sweep.h"

struct baseline_document {
    int64_t format;
    struct entries entries;
};

extern const struct schema result_schema, scan_schema, comparison_schema;
extern const struct schema baseline_schema, entry_schema;
extern const struct schema sweep_schema, sweep_baseline_schema;

/* Parts that several of those have. */
extern const struct schema site_schema, run_cause_schema;

#endif
