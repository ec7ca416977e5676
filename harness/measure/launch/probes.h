/* The probes, from the command's side. */
#ifndef MEMSLOPE_MEASURE_LAUNCH_PROBES_H
#define MEMSLOPE_MEASURE_LAUNCH_PROBES_H

#include "model/options.h"
#include "record/record.h"

/* What one process's probes said. Those that were idle are left out. */
struct rank_probes {
    struct rank_probe {
        char *name;
        char *reason_off; /* NULL if it was watching */
    } * items;
    size_t count;

    bool knows_messages;
    int64_t message_balance; /* sent less received, in the loop */
};

struct rank_probes rank_probes_read(const struct record *record);
void rank_probes_free(struct rank_probes *probes);

/* False for a series of a probe that is off, or one that is only evidence. */
bool probes_allow_metric(const struct record *record, size_t series);

/* SETTING_PROBES=..., for every probe that was built. The caller frees it. */
char *probes_setting(const struct measure_options *options);

bool probes_is_built(const char *name);

#endif
