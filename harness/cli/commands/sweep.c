#include "sweep/sweep.h"
#include "cli/commands.h"
#include "cli/formats.h"
#include "cli/measure_flags.h"
#include "cli/output.h"
#include "launch/process.h"
#include "report/report.h"
#include "support/units.h"
#include "sweep/gather.h"

#include <stdlib.h>

#define RESULTS_FOLDER "memslope-sweep"

enum { MAX_JOBS = 4096 };

struct sweep_request {
    struct ctest_request ctest;
    struct sweep_plan plan;
    struct format_request formats;
    const char *json_path;
};

#define FIELD(name) offsetof(struct sweep_request, name)

static const struct option_spec test_flags[] = {
    {"ctest", "BUILD-DIR", OPTION_TEXT, FIELD(ctest.folder),
     .help = "the tests of that CMake build, as CTest would run them"},
    {"tests-regex", "REGEX", OPTION_TEXT, FIELD(ctest.include), .letter = 'R',
     .help = "only those whose name matches"},
    {"exclude-regex", "REGEX", OPTION_TEXT, FIELD(ctest.exclude), .letter = 'E',
     .help = "not those whose name matches"},
    {"label-regex", "REGEX", OPTION_LIST, FIELD(ctest.labels), .letter = 'L',
     .help = "only those with such a label; may be repeated"},
    {"label-exclude", "REGEX", OPTION_LIST, FIELD(ctest.excluded_labels),
     .help = "not those with such a label; also -LE"},
    {"build-config", "NAME", OPTION_TEXT, FIELD(ctest.configuration), .letter = 'C',
     .help = "the configuration, if the build has several"},
    {0},
};

static const struct option_spec pace_flags[] = {
    {"jobs", "N", OPTION_COUNT, FIELD(plan.jobs), .letter = 'j', .bound = MAX_JOBS,
     .help = "use N processors (default: CTEST_PARALLEL_LEVEL, or 1)"},
    {"stop-after", "DURATION", OPTION_DURATION, FIELD(plan.stop_after),
     .help = "stop as if interrupted; the same command resumes"},
    {"fresh", NULL, OPTION_FLAG, FIELD(plan.fresh), .help = "do not resume an unfinished sweep"},
    {0},
};

static const struct option_spec result_flags[] = {
    {"baseline", "FILE", OPTION_TEXT, FIELD(plan.baseline.path),
     .help = "fail only on a new cause or a steeper slope"},
    {"update-baseline", NULL, OPTION_FLAG, FIELD(plan.baseline.update),
     .help = "record the causes in that file; so does\n"
             "MEMSLOPE_UPDATE_BASELINES=1"},
    {"json", "FILE", OPTION_TEXT, FIELD(json_path),
     .help = "write the result there; - is standard output"},
    {"results", "DIR", OPTION_TEXT, FIELD(plan.results),
     .help = "keep each test's result and output there (default:\n" RESULTS_FOLDER
             ", in BUILD-DIR or here)"},
    {0},
};

/* Those of `run`, some of which mean more here. */
static struct option_group sweep_flags(enum option_topic topic, struct measure_options *options)
{
    static const struct named_text helps[] = {
        {"budget", "for each test (default 2s); one that grows or is in\n"
                   "doubt is measured again with four times that"},
        {"timeout", "for one run of a test that has no TIMEOUT"},
        {"ranks", "for tests that link to an MPI, and have no launcher"},
        {"launcher", "for tests that have none, such as 'srun -n 4'"},
    };
    const struct option_group group = measure_flags(topic, options);

    for (struct option_spec *spec = (struct option_spec *)group.specs; spec->name; spec++)
        for (size_t i = 0; i < COUNT_OF(helps); i++)
            if (strcmp(spec->name, helps[i].name) == 0)
                spec->help = helps[i].text;
    return group;
}

static int check_outputs(const struct sweep_request *request)
{
    const char *baseline = request->plan.baseline.path, *path = request->json_path;

    if (request->plan.baseline.update && !baseline)
        return error_set("--update-baseline needs --baseline FILE");
    if (output_would_replace(path, baseline))
        return error_set("--json %s would replace the baseline", path);
    if (path && formats_count(&request->formats, path) > 0)
        return error_set("--json and a report both name %s", path);
    if (output_check(path) != 0)
        return -1;
    return formats_check(&request->formats, baseline ? TEXTS_OF(baseline) : (struct texts){0});
}

static int gather(struct sweep_request *request, struct texts programs)
{
    const struct ctest_request *ctest = &request->ctest;
    struct sweep_plan *plan = &request->plan;

    if (ctest->folder && programs.count > 0)
        return error_set("give --ctest or programs such as %s, not both", programs.items[0]);
    if (!ctest->folder && (ctest_request_filters(ctest) || ctest->configuration))
        return error_set("-R, -E, -L and -C need --ctest BUILD-DIR");
    if (!plan->results && ctest->folder)
        plan->results = pool_printf("%s%s" RESULTS_FOLDER, ctest->folder,
                                    text_ends_with(ctest->folder, "/") ? "" : "/");
    else if (!plan->results)
        plan->results = RESULTS_FOLDER;
    plan->is_whole_suite = ctest->folder && !ctest_request_filters(ctest);
    return ctest->folder ? gather_from_ctest(ctest, &plan->suite)
                         : gather_programs(programs, &plan->suite);
}

static int64_t default_jobs(void)
{
    const char *level = getenv("CTEST_PARALLEL_LEVEL");
    int64_t jobs;

    return level && parse_count(level, &jobs) == 0 && jobs > 0 && jobs <= MAX_JOBS ? jobs : 1;
}

static int hand_over(const struct sweep_request *request, const struct sweep *sweep)
{
    struct result_file file = result_file_of_sweep(sweep);

    file.name = "memslope sweep";

    const int drawn = formats_write(&request->formats, (struct result_files){&file, .count = 1});
    if (formats_count(&request->formats, "-") == 0)
        return output_result(&file, request->json_path) == 0 ? drawn : -1;
    text_report_print(stderr, stderr, &file);
    return output_json(&file, request->json_path) == 0 ? drawn : -1;
}

static enum status sweep(struct sweep_request *request, struct measure_options *options,
                         struct texts programs)
{
    struct sweep_plan *plan = &request->plan;
    struct sweep *found = NULL;

    baseline_request_finish(&plan->baseline);
    plan->jobs = plan->jobs ? plan->jobs : default_jobs();
    if (check_outputs(request) != 0 || measure_flags_finish(options) != 0 ||
        gather(request, programs) != 0)
        return STATUS_USAGE;
    process_catch_interrupts();

    const enum status status = sweep_run(plan, options, &found);
    const char *error = pool_printf("%s", error_message());
    if (found && hand_over(request, found) != 0)
        return STATUS_USAGE;
    error_set("%s", error);
    return status;
}

enum status command_sweep(int argc, char **argv)
{
    struct measure_options options = {0};
    struct sweep_request request = {0};
    const struct option_group groups[] = {
        {"Which tests", test_flags, &request},
        {"The whole sweep", pace_flags, &request},
        {"Baselines and results", result_flags, &request},
        format_flags_group(&request.formats),
        sweep_flags(TOPIC_LENGTH, &options),
        sweep_flags(TOPIC_LAUNCH, &options),
        sweep_flags(TOPIC_VERDICT, &options),
        sweep_flags(TOPIC_STACKS, &options),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "memslope sweep [OPTION...] --ctest BUILD-DIR\n"
                 "       memslope sweep [OPTION...] PROGRAM...",
        .summary = "Turns tests into leak tests, unchanged: it repeats the main() of each, as\n"
                   "`run --repeat` does, and groups the growth by its cause.",
        .groups = groups,
        .epilogue =
            "Exit status: 0 pass; 1 a test grows, or is worse than the baseline; 2 bad\n"
            "usage or input; 4 no test was measured, one in the baseline no longer can be,\n"
            "or the sweep is unfinished.",
    };
    struct arguments arguments;

    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-LE") == 0)
            argv[i] = "--label-exclude";
    if (arguments_parse(&syntax, argc, argv, &arguments) != 0)
        return STATUS_USAGE;
    texts_add_all(&arguments.operands, arguments.program);
    return arguments.helped ? STATUS_PASS : sweep(&request, &options, arguments.operands);
}
