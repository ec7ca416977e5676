#include "cli/measure_flags.h"

#include "report/terminal.h"
#include "support/error.h"
#include "support/units.h"

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#define FIELD(name) offsetof(struct measure_options, name)

const struct option_spec length_flags[] = {
    {"iterations", "N", OPTION_COUNT, FIELD(iterations),
     .help = "run exactly N; without it memslope picks N, and\n"
             "launches again with more while in doubt"},
    {"budget", "DURATION", OPTION_DURATION, FIELD(budget),
     .help = "the time that this search may take (default 10s)"},
    {"max-growth", "SIZE", OPTION_SIZE, FIELD(max_growth),
     .help = "the most that a rank may grow or write (default 1GiB)"},
    {"launches", "K", OPTION_COUNT, FIELD(launches), .bound = MAX_LAUNCHES,
     .help = "K fresh processes at the final N, for growth that\ndepends on the launch"},
    {"timeout", "DURATION", OPTION_DURATION, FIELD(timeout),
     .help = "kill a launch that takes longer, and fail"},
    {0},
};

const struct option_spec tick_flags[] = {
    {"tick-on", "FUNCTION", OPTION_TEXT, FIELD(tick_on),
     .help = "each call of this shared-library function is a tick"},
    {"tick-every", "DURATION", OPTION_DURATION, FIELD(tick_every),
     .help = "tick by the clock; slopes are then per second"},
    {"skip-ticks", "K", OPTION_COUNT_OR_ZERO, FIELD(skip_ticks), .bound = INT64_C(1) << 48,
     .help = "leave out the first K of those ticks, as start-up"},
    {0},
};

const struct option_spec launch_flags[] = {
    {"ranks", "RANKS", OPTION_COUNT, FIELD(ranks), .bound = MAX_RANKS, .letter = 'n',
     .help = "use the mpiexec of the MPI that the program links to"},
    {"launcher", "COMMAND", OPTION_TEXT, FIELD(launcher),
     .help = "use this launcher, such as 'srun -n 512'; it is split\n"
             "into words, never run by a shell"},
    {"scratch", "DIR", OPTION_TEXT, FIELD(scratch),
     .help = "a folder for the records that all nodes can write\n"
             "(default: TMPDIR, or . with --launcher)"},
    {"quarantine", "SIZE", OPTION_OPTIONAL_SIZE, FIELD(quarantine), .bound = DEFAULT_QUARANTINE,
     .help = "do not reuse freed addresses, up to SIZE (256MiB)"},
    {"no-handles", NULL, OPTION_FLAG, FIELD(no_handles),
     .help = "do not count MPI handles or HDF5 identifiers"},
    {"mpi-queues", NULL, OPTION_FLAG, FIELD(mpi_queues),
     .help = "sample the lengths of Open MPI's message queues"},
    {0},
};

const struct option_spec verdict_flags[] = {
    {"gate", "METRIC", OPTION_NAMES, FIELD(gate),
     .help = "add a metric to the verdict, such as rss; 'retained'\n"
             "compares one-time memory with the baseline"},
    {"ignore", "METRIC", OPTION_NAMES, FIELD(ignore),
     .help = "leave one out: heap, mapped, shared, fds, threads,\nor a gauge"},
    {"watch", "SYMBOL:TYPE", OPTION_LIST, FIELD(watch),
     .help = "judge a variable of the program or a library too:\n"
             "SYMBOL[+OFFSET]:i32, :i64 or :size; may be repeated"},
    {"capacity", "SIZE", OPTION_SIZE, FIELD(capacity),
     .help = "growth that stays under SIZE is a cache filling"},
    {0},
};

const struct option_spec stack_flags[] = {
    {"no-stacks", NULL, OPTION_FLAG, FIELD(no_stacks),
     .help = "count only: faster, but it cannot say where"},
    {"suppress", "FILE", OPTION_LIST, FIELD(suppress),
     .help = "valgrind or LeakSanitizer suppressions; growth that\n"
             "matches is listed, not judged; may be repeated"},
    {"log-allocs", "SIZE", OPTION_SIZE, FIELD(log_allocs),
     .help = "list every allocation and mapping of at least SIZE,\nwith rank, iteration and stack"},
    {"debuginfod", NULL, OPTION_FLAG, FIELD(debuginfod),
     .help = "fetch missing debug files from DEBUGINFOD_URLS"},
    {0},
};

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

    for (size_t i = 0; i < options->gate.count; i++)
        if (string_list_contains(&options->ignore, options->gate.items[i]))
            return error_set("%s is given to both --gate and --ignore", options->gate.items[i]);
    if (options->no_handles && options->mpi_queues)
        return error_set("--mpi-queues needs the MPI probe, which --no-handles leaves out");
    if (!options->scratch && scratch && *scratch)
        options->scratch = scratch;
    if (options->scratch && access(options->scratch, W_OK | X_OK) != 0)
        return error_set_errno("cannot use %s for the records", options->scratch);
    options->warn = show_warning;
    if (isatty(STDERR_FILENO))
        options->announce = show_progress;
    return 0;
}
