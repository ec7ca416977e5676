#include "baseline/consistency.h"

#include "baseline/platform.h"
#include "measure/launch/ticks.h"
#include "measure/launch/watches.h"
#include "model/schema/schema.h"
#include "support/map.h"

#include <strings.h>

/* A misspelt library would make the entry one for another version, with the wider tolerance. */
static int check_library_names(struct named_texts libraries, const char *key)
{
    struct texts recordable = {0};

    FOR_EACH_LIBRARY (spec)
        if (library_is_recorded(spec->name))
            *LIST_PUSH(recordable) = spec->name;
    FOR_EACH (library, libraries) {
        if (schema_key_is_comment(library->name))
            return error_set("%s.%s: a comment cannot stand here; put it in the entry", key,
                             library->name);
        /* With Python, any name may be a package's. */
        if (texts_contain(recordable, library->name) || named_text(libraries, "python"))
            continue;

        const char *nearest = text_nearest(library->name, recordable.items, recordable.count);
        if (nearest)
            return error_set("%s.%s is not a library that memslope records; did you mean \"%s\"?",
                             key, library->name, nearest);
    }
    return 0;
}

/* Unless the entry shows that it was a gauge of such a name that was ignored. */
static void lower_builtin_names(struct entry *entry)
{
    FOR_EACH (name, entry->options.gate) {
        const char *lower = pool_keep(text_lower_case(*name));
        if (metric_name_is_builtin(lower) || strcmp(lower, GATE_RETAINED) == 0)
            *name = lower;
    }
    FOR_EACH (name, entry->options.ignore) {
        const char *lower = pool_keep(text_lower_case(*name));
        if (metric_name_is_builtin(lower) && !metric_spec_named(lower)->advisory &&
            !LIST_FIND(entry->metrics, lower))
            *name = lower;
    }
}

static int check_options(const struct measure_options *options)
{
    if (ticks_check_options(options) != 0 || watches_check_syntax(options->watch) != 0)
        return -1;
    FOR_EACH_STORED_OPTION (spec)
        if (option_clash(spec, options, options))
            return error_set("%s is under both \"%s\" and \"%s\"",
                             option_clash(spec, options, options), spec->name, spec->opposite);
    return 0;
}

int consistency_check_options(const struct measure_options *options)
{
    return check_options(options) == 0 ? 0 : error_prefix("options");
}

static int check_entry(struct entry *entry)
{
    lower_builtin_names(entry);
    if (check_library_names(entry->platform.versions, "libraries") != 0 ||
        check_library_names(entry->platform.builds, "builds") != 0)
        return -1;
    FOR_EACH (cause, entry->causes) {
        bool grows = false;
        FOR_EACH (metric, entry->metrics)
            grows |=
                metric->verdict == VERDICT_GROWING && strcasecmp(metric->name, cause->metric) == 0;
        if (!grows)
            return error_set("causes[%td] is of %s, which \"metrics\" does not list as growing",
                             cause - entry->causes.items, cause->metric);
    }
    return consistency_check_options(&entry->options);
}

int consistency_check(struct entries entries)
{
    struct map by_platform = {0};
    int result = 0;

    for (size_t i = 0; result == 0 && i < entries.count; i++) {
        struct entry *entry = &entries.items[i];
        const struct entry *earlier = map_get(&by_platform, platform_key(&entry->platform));

        if (check_entry(entry) != 0)
            result = error_set("entries[%zu].%s", entry->index, error_message());
        else if (earlier)
            result = error_set("entries[%zu] and entries[%zu] are for the same libraries and rank "
                               "count; remove one",
                               earlier->index, entry->index);
        map_put(&by_platform, platform_key(&entry->platform), entry);
    }
    map_free(&by_platform, NULL);
    return result;
}
