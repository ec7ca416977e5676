#include "cli/measure_flags.h"

#include "model/libraries.h"
#include "report/render/terminal.h"
#include "support/error.h"
#include "support/units.h"

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

struct option_group measure_flags(enum option_topic topic, struct measure_options *options)
{
    static const char *const headings[] = {[TOPIC_TICKS] = "Programs without marks",
                                           [TOPIC_LENGTH] = "How long to run",
                                           [TOPIC_LAUNCH] = "How to launch",
                                           [TOPIC_VERDICT] = "What to judge",
                                           [TOPIC_STACKS] = "Where it grows"};
    struct {
        LIST_OF(struct option_spec);
    } specs = {0};

    for (const struct option_spec *spec = measure_option_specs; spec->name; spec++)
        if (spec->topic == topic)
            *LIST_PUSH(specs) = *spec;
    LIST_PUSH(specs)->name = NULL;
    return (struct option_group){headings[topic], specs.items, options};
}

/* Whole lines, since the program writes to the same terminal. */
static void show_progress(int64_t iterations, double seconds)
{
    struct terminal terminal = terminal_open(stderr);

    terminal_print(&terminal, TONE_FAINT, "memslope: launching %s iterations%s%s",
                   format_number((double)iterations).text, seconds >= 0.5 ? ", about " : "",
                   seconds >= 0.5 ? format_duration(seconds).text : "");
    fputc('\n', stderr);
}

static void show_warning(const char *warning)
{
    char *printable = text_printable(warning);

    fprintf(stderr, "memslope: %s\n", printable);
    free(printable);
}

int measure_flags_finish(struct measure_options *options)
{
    const char *scratch = getenv("MEMSLOPE_SCRATCH");

    FOR_EACH_STORED_OPTION (spec)
        if (option_clash(spec, options, options))
            return error_set("%s is given to both --%s and --%s",
                             option_clash(spec, options, options), spec->name, spec->opposite);
    if (options->no_handles && options->mpi_queues)
        return error_set("--mpi-queues needs the MPI probe, which --no-handles leaves out");
    FOR_EACH (metric, options->gate)
        if (options->no_device && library_of_metric(*metric) &&
            library_of_metric(*metric)->probe.counts_device)
            return error_set("--gate %s needs the CUDA probe, which --no-device leaves out",
                             *metric);
    if (!options->scratch && scratch && *scratch)
        options->scratch = scratch;
    if (options->scratch && access(options->scratch, W_OK | X_OK) != 0)
        return error_set_errno("cannot use %s for the records", options->scratch);
    options->warn = show_warning;
    if (isatty(STDERR_FILENO))
        options->announce = show_progress;
    return 0;
}
