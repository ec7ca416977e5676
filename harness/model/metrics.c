#include "model/metrics.h"

#include <string.h>

const struct metric_spec metric_specs[] = {
#define BUILTIN_METRIC(id, name, unit, ...)    {name, UNIT_##unit, NULL, __VA_ARGS__},
#define PROBE_METRIC(name, unit, library, ...) {name, UNIT_##unit, library, __VA_ARGS__},
#include "model/metrics.def"
    {0},
};

const struct metric_spec *metric_spec_named(const char *name)
{
    for (const struct metric_spec *spec = metric_specs; spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return spec;
    return NULL;
}
