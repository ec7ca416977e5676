#include "measure/launch/looks.h"

#include "support/memory.h"

#include <stdlib.h>

struct look_record looks_read(const struct rank *rank)
{
    char *path = xasprintf("%s%s", rank->record_path, LOOK_RECORD_SUFFIX);
    const struct look_record looks = look_record_read(path, rank->stacks_end);

    free(path);
    return looks;
}

void looks_refine(struct attribution *attribution, struct rank *rank, struct record *record,
                  const struct measure_options *options)
{
    struct look_record looks = looks_read(rank);

    (void)attribution, (void)record, (void)options;
    rank->looks = (struct rank_looks){looks.failures, looks.later.iteration};
    look_record_free(&looks);
}
