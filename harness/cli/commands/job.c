#include "cli/commands.h"
#include "cli/measure_flags.h"
#include "cli/output.h"
#include "launch/process.h"
#include "run/job_progress.h"
#include "run/run.h"
#include "support/error.h"

#include <stddef.h>

/* Fine enough for a job of half a second. The clock passes over more ticks as a job goes on. */
static const double PERIOD_SECONDS = 0.005;

struct job_request {
    const char *json_path;
};

static const struct option_spec limit_flags[] = {
    {"memory-limit", "SIZE", OPTION_SIZE, offsetof(struct measure_options, memory_limit),
     .help = "what the job may use on one node (default: the limit\n"
             "of its control group or batch job)"},
    {"time-limit", "DURATION", OPTION_DURATION, offsetof(struct measure_options, time_limit),
     .help = "how long it is meant to run (default: the batch\n"
             "job's wall time)"},
    {0},
};

static const struct option_spec result_flags[] = {
    {"json", "FILE", OPTION_TEXT, offsetof(struct job_request, json_path),
     .help = "write the result there, and every 10 s the result so\n"
             "far; - is standard output"},
    {0},
};

/* Those of `run`, but for what only a loop or several launches have. */
static struct option_group job_flags(enum option_topic topic, struct measure_options *options)
{
    const struct texts of_loops = TEXTS_OF("iterations", "budget", "launches", "mpi-queues");
    struct option_group group = measure_flags(topic, options);
    struct {
        LIST_OF(struct option_spec);
    } specs = {0};

    for (const struct option_spec *spec = group.specs; spec->name; spec++) {
        if (texts_contain(of_loops, spec->name))
            continue;
        *LIST_PUSH(specs) = *spec;
        if (spec->field == offsetof(struct measure_options, max_growth))
            specs.items[specs.count - 1].help = "stop when a rank has grown or written this much";
        if (spec->field == offsetof(struct measure_options, gate))
            specs.items[specs.count - 1].help = "add a metric to the verdict";
    }
    LIST_PUSH(specs)->name = NULL;
    group.specs = specs.items;
    return group;
}

static int check_request(const struct job_request *request, const struct measure_options *options)
{
    if (options->command.count == 0)
        return error_set("no command to run; try: memslope job -- ./my_solver input.dat");
    if (texts_contain(options->gate, GATE_RETAINED))
        return error_set("--gate retained compares with a baseline, which a job does not have");
    FOR_EACH (word, options->command)
        if (output_would_replace(request->json_path, *word))
            return error_set("--json %s would replace a file of the job's", request->json_path);
    FOR_EACH (file, options->suppress)
        if (output_would_replace(request->json_path, *file))
            return error_set("--json %s would replace a suppression file", request->json_path);
    return output_check(request->json_path);
}

static enum status run_job(const struct job_request *request, struct measure_options *options)
{
    struct result *result = NULL;

    if (check_request(request, options) != 0 || measure_flags_finish(options) != 0)
        return STATUS_USAGE;
    options->is_saved = request->json_path != NULL;
    options->announce = NULL;
    options->onlooker = job_progress_new(options, request->json_path);
    process_catch_interrupts();
    process_relay_signals(); /* by which a batch system asks for a checkpoint */

    const enum status status = run_measure(options, &(struct baseline_request){0}, &result);
    if (!result)
        return status;
    return output_result(&(struct result_file){"", .run = result}, request->json_path) == 0
               ? status
               : STATUS_USAGE;
}

static bool is_program(const char *operand)
{
    (void)operand;
    return true;
}

enum status command_job(int argc, char **argv)
{
    struct measure_options options = {.is_job = true, .tick_every = PERIOD_SECONDS};
    struct job_request request = {0};
    const struct option_group groups[] = {
        {"What to forecast against", limit_flags, &options},
        job_flags(TOPIC_LAUNCH, &options),
        job_flags(TOPIC_LENGTH, &options),
        job_flags(TOPIC_VERDICT, &options),
        job_flags(TOPIC_STACKS, &options),
        {"Results", result_flags, &request},
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope job [OPTION...] -- COMMAND [ARG...]",
        .summary =
            "Runs a whole application once, unchanged and to its own end, and tells whether\n"
            "its memory keeps growing, where, and when it would reach its limit.",
        .groups = groups,
        .starts_program = is_program,
        .epilogue =
            "Exit status: 0 pass; 1 growth; 2 bad usage or input; 3 inconclusive; 4 the job\n"
            "failed, timed out or was never measured; 77 skipped.",
    };
    struct arguments arguments;

    if (arguments_parse(&syntax, argc, argv, &arguments) != 0)
        return STATUS_USAGE;
    options.command = arguments.program;
    return arguments.helped ? STATUS_PASS : run_job(&request, &options);
}
