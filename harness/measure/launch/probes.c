#include "measure/launch/probes.h"

#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* NULL for one that was not built. */
static const char *probe_path(const char *name)
{
    return pool_keep(path_of_helper(pool_printf(PROBE_FILE_PREFIX "%s.so", name)));
}

char *probes_setting(const struct measure_options *options)
{
    struct texts paths = {0};

    FOR_EACH_LIBRARY (library) {
        const bool wanted = library->probe.counts &&
                            !(options->no_handles && library->probe.counts_handles) &&
                            !(options->no_device && library->probe.counts_device);
        const char *path = wanted ? probe_path(library->name) : NULL;
        if (path)
            *LIST_PUSH(paths) = path;
    }
    return xasprintf(SETTING_PROBES "=%s", texts_join(paths, ":"));
}

bool probes_is_built(const char *name)
{
    return probe_path(name) != NULL;
}

static bool is_message_balance(const struct record_series *series)
{
    return series->probe > 0 && strcmp(series->name, PROBE_MESSAGES) == 0;
}

bool probes_allow_metric(const struct record *record, size_t series)
{
    return !record_series_is_void(record, series) && !is_message_balance(&record->series[series]);
}

struct rank_probes rank_probes_read(const struct record *record)
{
    struct rank_probes probes = {.knows_messages = true};

    for (const struct record_probe *probe = record->probes;
         probe < record->probes + RECORD_MAX_PROBES; probe++) {
        if (strcmp(probe->name, PROBE_MESSAGES) == 0)
            probes.knows_messages = probe->state != PROBE_OFF;
        else if (probe->state != PROBE_IDLE)
            *ARRAY_PUSH(probes.items, probes.count) = (struct rank_probe){
                xstrdup(probe->name), probe->state == PROBE_OFF ? xstrdup(probe->reason) : NULL};
    }
    for (size_t i = 0; i < record->series_count; i++)
        if (is_message_balance(&record->series[i]))
            probes.message_balance =
                record->series[i].sketch.last.value - record->series[i].sketch.before;
    return probes;
}

void rank_probes_free(struct rank_probes *probes)
{
    for (size_t i = 0; i < probes->count; i++) {
        free(probes->items[i].name);
        free(probes->items[i].reason_off);
    }
    free(probes->items);
}
