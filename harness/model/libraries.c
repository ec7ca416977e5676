#include "model/libraries.h"

#include "model/metrics.h"
#include "support/text.h"

#include <fnmatch.h>

/* Most names differ in their first letter, and there are many to try. */
static bool matches(const char *pattern, const char *name)
{
    return (*pattern == '*' || *pattern == *name) && fnmatch(pattern, name, 0) == 0;
}

bool words_match(word_list patterns, const char *name)
{
    FOR_EACH_WORD (pattern, patterns)
        if (name && matches(*pattern, name))
            return true;
    return false;
}

const struct library_spec *library_named(const char *name)
{
    FOR_EACH_LIBRARY (spec)
        if (strcmp(spec->name, name) == 0)
            return spec;
    return NULL;
}

const struct library_spec *library_of_module(const char *module, bool *is_main)
{
    FOR_EACH_LIBRARY (spec) {
        for (const struct module_pattern *own = spec->modules; own && own->pattern; own++) {
            if (!matches(own->pattern, module))
                continue;
            if (is_main)
                *is_main = own->is_main;
            return spec;
        }
    }
    return NULL;
}

const struct library_spec *library_of_metric(const char *metric)
{
    const struct metric_spec *listed = metric_spec_named(metric);

    if (listed)
        return listed->library ? library_named(listed->library) : NULL;
    FOR_EACH_LIBRARY (spec)
        if (spec->probe.counts && text_starts_with(metric, spec->name) &&
            metric[strlen(spec->name)] == '.')
            return spec;
    return NULL;
}

const struct uncounted_calls *library_uncounted_call(const struct library_spec *library,
                                                     const char *function)
{
    const struct uncounted_calls *row = library ? library->probe.uncounted : NULL;

    for (; row && row->calls; row++)
        if (words_match(row->calls, function))
            return row;
    return NULL;
}

static const struct cache_spec *cache_in(const struct library_spec *library, enum cache_id id)
{
    for (const struct cache_spec *cache = library->caches; cache && cache->id; cache++)
        if (cache->id == id)
            return cache;
    return NULL;
}

const struct library_spec *library_of_cache(enum cache_id id)
{
    FOR_EACH_LIBRARY (library)
        if (cache_in(library, id))
            return library;
    return NULL;
}

const struct cache_spec *cache_spec_of(enum cache_id id)
{
    const struct library_spec *library = library_of_cache(id);
    return library ? cache_in(library, id) : NULL;
}

bool library_is_recorded(const char *name)
{
    const struct library_spec *spec = library_named(name);

    return spec && (spec->identity.symbol || spec->implements);
}

bool library_name_is_mpi(const char *name)
{
    const struct library_spec *spec = library_named(name);

    return strcmp(spec && spec->implements ? spec->implements : name, "mpi") == 0;
}

const char *library_title(const char *name)
{
    const struct library_spec *spec = library_named(name);

    return spec ? spec->title : name;
}

const char *probe_subject(const char *probe)
{
    const struct library_spec *spec = library_named(probe);

    if (strcmp(probe, PROBE_QUEUES) == 0)
        return "MPI's queues";
    return spec && spec->probe.counts ? spec->probe.counts : probe;
}
