#include "measure/launch/probes.h"

#include "record/protocol.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Outer libraries first. One that is not among the helpers was not built. */
static const char *const probe_names[] = {"hdf5", "mpi", "cuda"};

char *probes_setting(const struct measure_options *options)
{
    struct string_list paths = {0};

    for (size_t i = 0; i < sizeof probe_names / sizeof *probe_names; i++) {
        if (options->no_handles && strcmp(probe_names[i], "cuda") != 0)
            continue;
        char *file = xasprintf(PROBE_FILE_PREFIX "%s.so", probe_names[i]);
        char *path = path_of_helper(file);
        if (path)
            string_list_take(&paths, path);
        free(file);
    }

    char *list = string_list_join(&paths, ":"), *setting = xasprintf(SETTING_PROBES "=%s", list);
    free(list);
    string_list_free(&paths);
    return setting;
}

bool probes_is_built(const char *name)
{
    char *file = xasprintf(PROBE_FILE_PREFIX "%s.so", name), *path = path_of_helper(file);
    const bool built = path != NULL;

    free(path);
    free(file);
    return built;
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
