/* `scan` and `bisect`, which differ only in which versions they try. */
#include "cli/case_flags.h"
#include "cli/commands.h"
#include "cli/measure_flags.h"
#include "cli/output.h"
#include "launch/process.h"
#include "versions/progress.h"
#include "versions/scan/scanner.h"

#include <stdio.h>

struct scan_request {
    struct origin_request origin;
    struct compile_options compile;
    const char *json_path;
    int64_t slope_above;
    bool fresh, list;
};

struct scan_command {
    enum scan_kind kind;
    const char *usage, *summary;
};

#define FIELD(name) offsetof(struct scan_request, name)

static const struct option_spec origin_flags[] = {
    {"conda", "PKG", OPTION_TEXT, FIELD(origin.conda),
     .help = "conda-forge's releases of hdf5, libnetcdf, mpich,\n"
             "openmpi, or with --libs any other package"},
    {"prefix", "DIR", OPTION_LIST, FIELD(origin.prefixes),
     .help = "an installed version; repeat it, oldest first"},
    {"git", "REPO", OPTION_TEXT, FIELD(origin.git),
     .help = "the commits of a repository, which is left untouched"},
    {"build", "COMMAND", OPTION_TEXT, FIELD(origin.build),
     .help = "a shell command that installs a commit into {prefix}"},
    {"versions", "A,B,C", OPTION_NAMES, FIELD(origin.versions),
     .help = "only these releases, or these tags or commits"},
    {"from", "A", OPTION_TEXT, FIELD(origin.from),
     .help = "the first version (default: the oldest)"},
    {"to", "B", OPTION_TEXT, FIELD(origin.to), .help = "the last (default: the newest, or HEAD)"},
    {"list", NULL, OPTION_FLAG, FIELD(list), .help = "only print those versions, oldest first"},
    {0},
};

static const struct option_spec answer_flags[] = {
    {"slope-above", "SIZE", OPTION_SIZE, FIELD(slope_above),
     .help = "count a version as good unless a metric grows by more\n"
             "than SIZE per iteration (per second with --tick-every),\n"
             "in its own unit: 1kB is also 1,000 descriptors"},
    {"fresh", NULL, OPTION_FLAG, FIELD(fresh), .help = "measure again what the cache could answer"},
    {"json", "FILE", OPTION_TEXT, FIELD(json_path),
     .help = "write the result there; - is standard output"},
    {0},
};

/* An option that no version accepts is a mistake, not a property of the versions. */
static bool was_misused(const struct scanner *scanner)
{
    const struct scan_candidate *misused = NULL;

    FOR_EACH (candidate, scanner->all) {
        if ((*candidate)->misused)
            misused = *candidate;
        else if ((*candidate)->result)
            return false;
    }
    if (misused)
        error_set("%s", misused->reason);
    return misused;
}

static enum status scan_and_report(enum scan_kind kind, const struct scan_request *request,
                                   struct scan_setup setup)
{
    struct scanner scanner = scanner_begin(setup, (double)request->slope_above);
    enum status status = kind == SCAN_BISECT ? scanner_bisect(&scanner) : scanner_scan(&scanner);

    if (scanner_is_stopped(&scanner)) {
        if (scanner.obstacle)
            texts_add(&scanner.notes, "It had to stop: %s.", scanner.obstacle);
        else
            texts_add(&scanner.notes, "It was interrupted, so this is not the whole answer. The "
                                      "same command resumes it.");
        status = STATUS_INCONCLUSIVE;
    }
    if (status == STATUS_USAGE || was_misused(&scanner))
        return STATUS_USAGE;

    const struct scan *scan = scanner_summary(&scanner, kind, status);
    const struct result_file file = {.name = "", .scan = scan, .run = scan->result};
    return output_result(&file, request->json_path) == 0 ? status : STATUS_USAGE;
}

/* For a fault before the scan began. After an interrupt, its message would only mislead. */
static enum status refuse(void)
{
    if (!process_interrupt())
        return STATUS_USAGE;
    progress_say("interrupted before any version was tried");
    return STATUS_INCONCLUSIVE;
}

static enum status list_versions(const struct origin_request *request)
{
    struct origin origin;

    if (origin_open(&origin, request, NULL) != 0)
        return refuse();
    FOR_EACH (version, origin.versions)
        puts(*version);
    return STATUS_PASS;
}

static int check_operands(const char *command, struct texts operands)
{
    if (operands.count == 0)
        return error_set("no source file; try: memslope %s --conda hdf5 my_loop.c", command);
    if (!language_of(operands.items[0]))
        return error_set("%s is not a %s source file; %s builds the case for each version",
                         operands.items[0], language_titles(), command);
    if (operands.count > 1)
        return error_set("unexpected '%s'; the program's own arguments go after --",
                         operands.items[1]);
    return 0;
}

static int check_json_path(const char *path, const char *source, struct texts suppress)
{
    if (output_would_replace(path, source))
        return error_set("--json %s would replace the program", path);
    FOR_EACH (file, suppress)
        if (output_would_replace(path, *file))
            return error_set("--json %s would replace a suppression file", path);
    return output_check(path);
}

/* Or every version would be installed, and then skipped for the same reason. */
static int check_scratch(const struct measure_options *options)
{
    struct case_build build;
    const int result = case_build_begin(&build, options);

    case_build_remove(&build);
    return result;
}

static enum status run_command(const struct scan_command *command, int argc, char **argv)
{
    struct measure_options options = {0};
    struct scan_request request = {0};
    const struct option_group groups[] = {
        {"Which versions", origin_flags, &request},
        {"Compiling", compile_flags, &request.compile},
        {"The answer", answer_flags, &request},
        MEASURE_FLAG_GROUPS(&options),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = command->usage,
        .summary = command->summary,
        .groups = groups,
        .epilogue = "Exit status: 0 it has an answer; 2 bad usage or input; 3 it has none.",
    };
    struct arguments arguments;
    struct origin origin;

    if (arguments_parse(&syntax, argc, argv, &arguments) != 0)
        return STATUS_USAGE;
    if (arguments.helped)
        return STATUS_PASS;
    process_catch_interrupts();
    if (request.list)
        return list_versions(&request.origin);

    const struct texts operands = arguments.operands;
    struct test_case test = {.compile = request.compile, .arguments = arguments.program};
    if (check_operands(scan_kind_words[command->kind], operands) != 0 ||
        measure_flags_finish(&options) != 0 ||
        check_json_path(request.json_path, operands.items[0], options.suppress) != 0 ||
        case_open(&test, operands.items[0], &options) != 0 || check_scratch(&options) != 0 ||
        origin_open(&origin, &request.origin, &test) != 0)
        return refuse();
    return scan_and_report(command->kind, &request,
                           (struct scan_setup){&origin, &test, &options, request.fresh});
}

enum status command_scan(int argc, char **argv)
{
    static const struct scan_command scan = {
        SCAN_ALL, "memslope scan VERSIONS [OPTION...] FILE.c [-- ARG...]",
        "Compiles and runs a case against every version of a library, and shows where\n"
        "growth was introduced and where it was fixed. For example:\n"
        "  memslope scan --conda hdf5 --from 1.12 my_loop.c"};

    return run_command(&scan, argc, argv);
}

enum status command_bisect(int argc, char **argv)
{
    static const struct scan_command bisect = {
        SCAN_BISECT, "memslope bisect VERSIONS [OPTION...] FILE.c [-- ARG...]",
        "Finds the version or commit where growth begins or ends, or, if both ends grow,\n"
        "where its slope changes. For example:\n"
        "  memslope bisect --git ~/libfoo --build 'make install PREFIX={prefix}' \\\n"
        "                  --from v1.0 --to main my_loop.c"};

    return run_command(&bisect, argc, argv);
}
