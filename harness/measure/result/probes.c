#include "measure/result/probes.h"

#include "analysis/blame.h"
#include "analysis/keepers.h"
#include "measure/provenance/packages.h"
#include "support/files.h"

#include <stdlib.h>

enum { IN_FLIGHT_PER_RANK = 16, ITERATIONS_PER_STRAY_MESSAGE = 1000, LARGEST_SEARCHED = 256 << 20 };

static struct message_count count_messages(const struct launch *launch)
{
    const struct rank *end = launch->ranks + launch->rank_count;
    struct message_count messages = {.known = launch->outcome == LAUNCH_MEASURED &&
                                              launch->rank_count >= (size_t)launch->world_size,
                                     .in_flight =
                                         IN_FLIGHT_PER_RANK * (int64_t)launch->rank_count +
                                         launch->iterations / ITERATIONS_PER_STRAY_MESSAGE};
    int64_t fewest = launch->iterations;
    double ahead = 0;

    for (const struct rank *rank = launch->ranks; rank < end; rank++) {
        messages.known &= rank->probes.knows_messages;
        messages.unmatched += rank->probes.message_balance;
        fewest = rank->iterations < fewest ? rank->iterations : fewest;
    }
    for (const struct rank *rank = launch->ranks; launch->stop && rank < end; rank++)
        if (rank->iterations > fewest)
            ahead += (double)llabs(rank->probes.message_balance) *
                     (double)(rank->iterations - fewest) / (double)rank->iterations;
    messages.by_stop = (int64_t)ahead;
    return messages;
}

/* True unless its file shows otherwise. Even stripped, an MPI has the name in its messages. */
static bool may_contain_mpi(const char *program, struct texts command)
{
    static const char name[] = "MPI_Init";

    FOR_EACH (word, command) {
        if (strcmp(basename(*word), program) != 0)
            continue;

        size_t size = 0;
        const char *path = pool_keep(path_find_program(*word));
        char *content = path ? file_read(path, LARGEST_SEARCHED, &size) : NULL;
        const bool may = !content || text_starts_with(content, "#!") ||
                         memmem(content, size, name, sizeof name - 1);
        free(content);
        return may;
    }
    return true;
}

/* A launcher also starts programs that have no MPI, and so no handles to miss. */
static bool may_use_mpi(const struct result *result)
{
    return result_mpi(result) || may_contain_mpi(result->ranks.items[0].program, result->command);
}

static void note_absent_probes(struct result *result)
{
    if (result->environment.ranks > 1 && result->ranks.count > 0 && !result->options.no_handles &&
        !LIST_FIND(result->probes, "mpi") && may_use_mpi(result))
        blame_note_probe(result, "mpi", "they saw no MPI_Init, as with a static MPI");
    FOR_EACH (loaded, result->libraries) {
        const struct library_spec *library = library_named(loaded->name);

        if (library && library->identity.drives)
            library = library_named(library->identity.drives);
        if (library && library->probe.built_with && !probes_is_built(library->name) &&
            !(library->probe.counts_device && result->options.no_device))
            blame_note_probe(
                result, library->name,
                pool_printf("this memslope was built without %s", library->probe.built_with));
    }
    if (result->options.mpi_queues && !LIST_FIND(result->probes, PROBE_QUEUES))
        blame_note_probe(result, PROBE_QUEUES, "they saw no MPI_Init");
}

void result_add_blame(struct result *result, const struct measurement *measurement)
{
    const struct message_count messages = count_messages(measurement_worst_launch(measurement));

    for (size_t i = 0; i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (size_t j = 0; j < launch->rank_count; j++)
            FOR_EACH (probe, launch->ranks[j].probes)
                blame_note_probe(result, probe->name, probe->reason_off);
    }
    note_absent_probes(result);
    blame_result(result, &messages);
    keepers_blame(result);

    /* A package may keep what it never had on a stack. */
    FOR_EACH (site, result->sites)
        FOR_EACH (holder, site->holders)
            packages_add(&result->libraries, holder->package, holder->file);
}
