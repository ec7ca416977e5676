#include "measure/launch/stall.h"

#include "measure/failure/exits.h"
#include "record/reader.h"
#include "support/files.h"
#include "support/memory.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_PATIENCE = 1;  /* seconds */
static const double PATIENCE_FACTOR = 4; /* after each warning, so that a slow loop gets few */

struct progress {
    int64_t ticks, fewest; /* of all processes together, and of the one furthest behind */
    int last_rank;
    size_t processes;
};

static struct progress read_progress(const char *folder)
{
    struct record *header = xmalloc(sizeof *header);
    struct string_list paths = {0};
    struct progress progress = {0};

    folder_list(folder, FILE_RECORD_SUFFIX, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (!record_read_header(paths.items[i], header) || header->lineage.leader)
            continue;
        progress.ticks += header->iterations;
        if (header->state == RECORD_RUNNING &&
            (progress.processes++ == 0 || header->iterations < progress.fewest)) {
            progress.fewest = header->iterations;
            progress.last_rank = header->rank;
        }
    }
    string_list_free(&paths);
    free(header);
    return progress;
}

static bool has_lost_a_rank(const char *folder)
{
    struct exits exits = exits_read(folder, true);
    const bool lost = exits_first_failure(&exits) != NULL;

    free(exits.notes);
    return lost;
}

static void warn(const struct stall *stall, const struct progress *progress, double quiet)
{
    const struct measure_options *options = stall->options;
    const struct formatted fewest = format_number((double)progress->fewest);
    char *where = progress->processes == 0        ? xstrdup("")
                  : options_use_launcher(options) ? xasprintf(", with rank %d at iteration %s",
                                                              progress->last_rank, fewest.text)
                                                  : xasprintf(", at iteration %s", fewest.text);
    char *warning = xasprintf("%s for %s%s; still waiting (Ctrl-C reports what was "
                              "measured, and --timeout sets a limit)",
                              options->is_job ? "no process could be measured" : "no tick seen",
                              format_duration(round(quiet)).text, options->is_job ? "" : where);

    options->warn(warning);
    free(warning);
    free(where);
}

double stall_launch_timeout(const struct measure_options *options)
{
    return options->repeat ? 0 : options->timeout;
}

struct stall stall_start(const struct measure_options *options, const char *folder)
{
    return (struct stall){
        .options = options,
        .folder = folder,
        .patience = fmax(LEAST_PATIENCE, fmin(options_budget(options), DEFAULT_BUDGET_SECONDS)),
    };
}

bool stall_look(void *context, double seconds)
{
    struct stall *stall = context;
    const struct progress progress = read_progress(stall->folder);

    if (progress.ticks != stall->ticks) {
        stall->ticks = progress.ticks;
        stall->since = seconds;
    }

    const double quiet = seconds - stall->since, timeout = stall->options->timeout;
    if (quiet >= stall->patience && has_lost_a_rank(stall->folder))
        return false;
    stall->timed_out = stall->options->repeat && timeout > 0 && quiet >= timeout;
    if (quiet >= stall->patience && stall->options->warn && timeout == 0) {
        warn(stall, &progress, quiet);
        stall->patience *= PATIENCE_FACTOR;
    }
    return !stall->timed_out;
}
