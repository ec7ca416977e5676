/* `scan` and `bisect`, which differ only in which versions they try. */
#include "cli/case_flags.h"
#include "cli/commands.h"
#include "cli/measure_flags.h"
#include "cli/output.h"
#include "launch/process.h"
#include "support/json.h"
#include "support/map.h"
#include "support/memory.h"
#include "versions/hunt.h"
#include "versions/key.h"
#include "versions/progress.h"

#include <stddef.h>
#include <string.h>

struct hunt_request {
    struct origin_request origin;
    struct compile_options compile;
    const char *json_path;
    int64_t slope_above;
    bool fresh, list;
};

struct hunt_command {
    const char *name, *usage, *summary;
    enum status (*hunt)(struct hunt *hunt);
};

#define FIELD(name) offsetof(struct hunt_request, name)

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

static uint64_t mix_option(uint64_t key, const struct option_spec *spec, const void *field)
{
    const struct string_list *list = field;
    uint64_t number;

    switch (spec->type) {
    case OPTION_FLAG:
        return map_mix(key, *(const bool *)field);
    case OPTION_TEXT:
        return key_mix_word(key, *(const char *const *)field ? *(const char *const *)field : "");
    case OPTION_LIST:
    case OPTION_NAMES:
        for (size_t i = 0; i < list->count; i++)
            key = key_mix_word(key, list->items[i]);
        return map_mix(key, list->count);
    case OPTION_COUNT:
    case OPTION_COUNT_OR_ZERO:
    case OPTION_SIZE:
    case OPTION_OPTIONAL_SIZE:
    case OPTION_DURATION:
        break;
    }
    memcpy(&number, field, sizeof number);
    return map_mix(key, number);
}

/* From the tables, so that no option can be forgotten. */
static uint64_t options_key(const struct option_group *groups,
                            const struct measure_options *options)
{
    uint64_t key = 0;

    for (const struct option_group *group = groups; group->title; group++)
        for (const struct option_spec *spec = group->specs; group->target == options && spec->name;
             spec++)
            key = mix_option(key, spec, (const char *)options + spec->field);
    return key;
}

/* An option that no version accepts is a mistake, not a property of the versions. */
static bool was_misused(const struct hunt *hunt)
{
    const struct step *misused = NULL;

    for (size_t i = 0; i < hunt->all.count; i++) {
        const struct step *step = hunt->all.steps[i];
        if (step->misused)
            misused = step;
        else if (step->result)
            return false;
    }
    if (misused)
        error_set("%s", misused->reason);
    return misused;
}

static enum status hunt_and_report(const struct hunt_command *command,
                                   const struct hunt_request *request, const struct bench *bench)
{
    struct hunt hunt;

    hunt_begin(&hunt, bench, (double)request->slope_above);

    enum status status = command->hunt(&hunt);
    if (hunt_is_stopped(&hunt)) {
        if (hunt.obstacle)
            string_list_take(&hunt.notes, xasprintf("It had to stop: %s.", hunt.obstacle));
        else
            string_list_add(&hunt.notes, "It was interrupted, so this is not the whole answer. The "
                                         "same command resumes it.");
        status = STATUS_INCONCLUSIVE;
    }
    if (status != STATUS_USAGE && !was_misused(&hunt)) {
        json_t *result = hunt_json(&hunt, command->name);
        json_object_set_new(result, "status", json_integer(status));
        if (output_result(result, request->json_path) != 0)
            status = STATUS_USAGE;
        json_decref(result);
    } else {
        status = STATUS_USAGE;
    }
    hunt_end(&hunt);
    return status;
}

/* For a fault before the search began. After an interrupt, its message would only mislead. */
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
    int result = origin_open(&origin, request, NULL);

    for (size_t i = 0; result == 0 && i < origin.versions.count; i++)
        puts(origin.versions.items[i]);
    origin_close(&origin);
    return result == 0 ? STATUS_PASS : refuse();
}

static int check_operands(const struct hunt_command *command, const struct arguments *arguments)
{
    const struct string_list *operands = &arguments->operands;

    if (operands->count == 0)
        return error_set("no source file; try: memslope %s --conda hdf5 my_loop.c", command->name);
    if (!case_file_is_compilable(operands->items[0]))
        return error_set("%s is not a C or C++ source file; %s compiles the case for each version",
                         operands->items[0], command->name);
    if (operands->count > 1)
        return error_set("unexpected '%s'; the program's own arguments go after --",
                         operands->items[1]);
    return 0;
}

static int check_json_path(const char *path, const char *source, const struct string_list *suppress)
{
    if (output_would_replace(path, source))
        return error_set("--json %s would replace the program", path);
    for (size_t i = 0; i < suppress->count; i++)
        if (output_would_replace(path, suppress->items[i]))
            return error_set("--json %s would replace a suppression file", path);
    return output_check(path);
}

/* Or every version would be installed, and then skipped for the same reason. */
static int check_scratch(const struct measure_options *options)
{
    struct case_build build;
    const int result = case_build_begin(&build, options);

    case_build_free(&build);
    return result;
}

static enum status run_hunt(const struct hunt_command *command, int argc, char **argv)
{
    struct measure_options options = {0};
    struct hunt_request request = {0};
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
    struct test_case test = {0};
    struct origin origin = {0};
    enum status status = STATUS_USAGE;

    if (arguments_parse(&syntax, argc, argv, &arguments) == 0) {
        test = (struct test_case){.compile = request.compile, .arguments = arguments.program};
        process_catch_interrupts();
        if (arguments.helped)
            status = STATUS_PASS;
        else if (request.list)
            status = list_versions(&request.origin);
        else if (check_operands(command, &arguments) != 0 || measure_flags_finish(&options) != 0 ||
                 check_json_path(request.json_path, arguments.operands.items[0],
                                 &options.suppress) != 0 ||
                 case_open(&test, arguments.operands.items[0], &options) != 0 ||
                 check_scratch(&options) != 0 || origin_open(&origin, &request.origin, &test) != 0)
            status = refuse();
        else
            status = hunt_and_report(command, &request,
                                     &(struct bench){&origin, &test, &options,
                                                     options_key(groups, &options), request.fresh});
    }
    origin_close(&origin);
    case_file_free(&test.source);
    arguments_free(&syntax, &arguments);
    return status;
}

enum status command_scan(int argc, char **argv)
{
    static const struct hunt_command scan = {
        "scan", "memslope scan VERSIONS [OPTION...] FILE.c [-- ARG...]",
        "Compiles and runs a case against every version of a library, and shows where\n"
        "growth was introduced and where it was fixed. For example:\n"
        "  memslope scan --conda hdf5 --from 1.12 my_loop.c",
        hunt_scan};

    return run_hunt(&scan, argc, argv);
}

enum status command_bisect(int argc, char **argv)
{
    static const struct hunt_command bisect = {
        "bisect", "memslope bisect VERSIONS --from A --to B [OPTION...] FILE.c [-- ARG...]",
        "Finds the version or commit where growth begins or ends, or, if both ends grow,\n"
        "where its slope changes. For example:\n"
        "  memslope bisect --git ~/libfoo --build 'make install PREFIX={prefix}' \\\n"
        "                  --from v1.0 --to main my_loop.c",
        hunt_bisect};

    return run_hunt(&bisect, argc, argv);
}
