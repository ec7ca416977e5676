#include "run/run.h"
#include "cli/case_flags.h"
#include "cli/commands.h"
#include "cli/measure_flags.h"
#include "cli/output.h"
#include "cli/run_source.h"
#include "compile/python.h"
#include "launch/process.h"
#include "support/error.h"
#include "support/files.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

struct run_request {
    struct baseline_request baseline;
    struct source_request source;
    const char *json_path;
    bool git_bisect;
};

#define FIELD(name) offsetof(struct run_request, name)

static const struct option_spec result_flags[] = {
    {"baseline", "FILE", OPTION_TEXT, FIELD(baseline.path),
     .help = "compare with this file, using its count and options"},
    {"update-baseline", NULL, OPTION_FLAG, FIELD(baseline.update),
     .help = "record this environment's entry in that file; so does\n"
             "MEMSLOPE_UPDATE_BASELINES=1"},
    {"strict", NULL, OPTION_FLAG, FIELD(baseline.strict),
     .help = "fail also when known growth has gone"},
    {"json", "FILE", OPTION_TEXT, FIELD(json_path),
     .help = "write the result there; - is standard output"},
    {"git-bisect", NULL, OPTION_FLAG, FIELD(git_bisect),
     .help = "exit 0, 1 or 125, as `git bisect run` expects"},
    {0},
};

/* The words after a script that can start itself are its own, as after any program. */
static bool is_program(const char *operand)
{
    if (language_is(operand, LANGUAGE_PYTHON))
        return python_starts_itself(operand) ||
               (access(operand, F_OK) != 0 && pool_keep(path_find_program(operand)));
    return !language_of(operand);
}

/* A script is a case wherever it stands, and its arguments need no "--" unless they look like ours.
 */
static int take_words(struct source_request *source, struct texts *command,
                      const struct arguments *arguments)
{
    const struct texts operands = arguments->operands, program = arguments->program;
    const char *first = operands.count ? operands.items[0] : program.count ? program.items[0] : "";
    const bool is_script = language_is(first, LANGUAGE_PYTHON);

    *command = program;
    if (operands.count > 1 && !is_script)
        return error_set("a case is one source file; put others, such as %s, in --libs",
                         operands.items[1]);
    if (operands.count > 0) {
        source->file = first;
        *command = texts_from(operands, 1);
        texts_add_all(command, program);
    } else if (is_script && !source->kept && access(first, F_OK) == 0) {
        source->file = first;
        *command =
            texts_from(program, program.count > 1 && !strcmp(program.items[1], "--") ? 2 : 1);
    }
    return 0;
}

static int check_json_path(const struct run_request *request, const struct measure_options *options)
{
    const struct source_request *source = &request->source;
    const char *path = request->json_path, *clash = NULL;

    if (output_would_replace(path, request->baseline.path))
        clash = "the baseline";
    if (output_would_replace(path, source->file ? source->file : options->command.items[0]) ||
        output_would_replace(path, source->kept))
        clash = "the program";
    for (size_t i = 0; i < options->suppress.count; i++)
        if (output_would_replace(path, options->suppress.items[i]))
            clash = "a suppression file";
    return clash ? error_set("--json %s would replace %s", path, clash) : output_check(path);
}

static int check_request(const struct run_request *request, const struct measure_options *options)
{
    const struct baseline_request *baseline = &request->baseline;

    if (options->command.count == 0 && !request->source.file)
        return error_set("no program to run; try: memslope run -- ./my_loop");
    if (!baseline->path && (baseline->update || baseline->strict))
        return error_set("%s needs --baseline FILE",
                         baseline->update ? "--update-baseline" : "--strict");
    if (!baseline->path && texts_contain(options->gate, GATE_RETAINED))
        return error_set("--gate retained compares with a baseline, so it needs --baseline FILE");
    return check_json_path(request, options);
}

static enum status run(struct run_request *request, struct measure_options *options)
{
    struct result *result = NULL;

    baseline_request_finish(&request->baseline);
    if (check_request(request, options) != 0 || measure_flags_finish(options) != 0)
        return STATUS_USAGE;
    options->is_saved = request->json_path != NULL;
    process_catch_interrupts();

    enum status status = run_with_source(&request->source, options, &request->baseline, &result);
    if (!result)
        return status;

    /* The report of a program that does not compile would only repeat the error. */
    const bool is_only_error = status == STATUS_USAGE && result->search.launches.count == 0;
    const struct result_file file = {"", .run = result};
    return (is_only_error ? output_json : output_result)(&file, request->json_path) == 0
               ? status
               : STATUS_USAGE;
}

/* From the words, since parsing may have stopped at a mistake before it. */
static bool names_git_bisect(char **words)
{
    while (*words && strcmp(*words, "--") != 0 && strcmp(*words, "--git-bisect") != 0)
        words++;
    return *words && strcmp(*words, "--git-bisect") == 0;
}

/* git takes any other status below 128 for a bad commit, and one above it as the end. */
static enum status status_for_git_bisect(enum status status)
{
    if (status == STATUS_USAGE)
        output_error();
    if (process_interrupt())
        return (enum status)(128 + process_interrupt());
    return status == STATUS_PASS || status == STATUS_GROWTH ? status : STATUS_UNTESTABLE;
}

enum status command_run(int argc, char **argv)
{
    struct measure_options options = {0};
    struct run_request request = {0};
    const struct option_group groups[] = {
        MEASURE_FLAG_GROUPS(&options),
        {"Source files", source_flags, &request.source},
        {"Compiling", compile_flags, &request.source.compile},
        {"Baselines and results", result_flags, &request},
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope run [OPTION...] -- PROGRAM [ARG...]\n"
                 "       memslope run [OPTION...] FILE.c [-- ARG...]",
        .summary = "Runs a program that calls memslope_tick() after each iteration of its loop,\n"
                   "and tells whether its memory is flat, bounded, growing or inconclusive.\n"
                   "{n} in an argument is replaced by the iteration count. In place of FILE.c,\n"
                   "it takes C++, CUDA (FILE.cu), Fortran (FILE.f90) and Python (FILE.py).",
        .groups = groups,
        .starts_program = is_program,
        .epilogue =
            "Exit status: 0 pass; 1 growth, or worse than the baseline; 2 bad usage or\n"
            "input; 3 inconclusive; 4 the program failed, timed out or was never measured;\n"
            "77 skipped.",
    };
    struct arguments arguments;
    enum status status = STATUS_USAGE;

    if (arguments_parse(&syntax, argc, argv, &arguments) != 0) {
        request.git_bisect = names_git_bisect(argv);
    } else if (take_words(&request.source, &options.command, &arguments) == 0) {
        status = arguments.helped ? STATUS_PASS : run(&request, &options);
    }
    return request.git_bisect ? status_for_git_bisect(status) : status;
}
