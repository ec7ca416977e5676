#include "cli/run_source.h"

#include "launch/process.h"
#include "support/files.h"
#include "versions/origin/conda.h"

#define FIELD(name) offsetof(struct source_request, name)

const struct option_spec source_flags[] = {
    {"prefix", "DIR", OPTION_TEXT, FIELD(prefix),
     .help = "compile FILE.c against the libraries installed there"},
    {"conda", "PKG=VERSION", OPTION_TEXT, FIELD(conda),
     .help = "or against that release from conda-forge"},
    {"source", "FILE", OPTION_TEXT, FIELD(kept),
     .help = "the source of PROGRAM, kept in the result for a bundle"},
    {0},
};

static int check_request(const struct source_request *request)
{
    const struct compile_options *compile = &request->compile;

    if (request->prefix && request->conda)
        return error_set("give --prefix or --conda, not both");
    if (!request->file && (request->prefix || request->conda))
        return error_set("%s needs a source file to compile: memslope run %s FILE.c",
                         request->prefix ? "--prefix" : "--conda",
                         request->prefix ? "--prefix DIR" : "--conda PKG=VERSION");
    if (!request->file && !request->kept && (compile->cflags || compile->libs || compile->mpi))
        return error_set("--cflags, --libs and --mpi need FILE.c or --source FILE");
    if (request->file && request->kept)
        return error_set("--source is for a compiled program; %s is kept anyway", request->file);
    return 0;
}

/* PKG, PKG=VERSION or PKG==VERSION. */
static const char *install(const char *spec, const struct test_case *test)
{
    const size_t length = strcspn(spec, "=");
    const char *version = spec[length] ? spec + length + strspn(spec + length, "=") : NULL;
    struct conda conda;

    if (conda_open(&conda, pool_printf("%.*s", (int)length, spec), test) != 0)
        return NULL;
    return conda_install(&conda, version);
}

/* A script that reads --json must not find the result of an earlier run there. */
static enum status describe_failure(struct result **result)
{
    const enum status status = process_interrupt() ? STATUS_FAILED : STATUS_USAGE;

    *result = result_of_failure(error_message(), status);
    return status;
}

static enum status compile_and_run(const struct source_request *request,
                                   const struct test_case *test,
                                   const struct measure_options *options,
                                   const struct baseline_request *baseline, struct result **result)
{
    const char *prefix = request->conda    ? install(request->conda, test)
                         : request->prefix ? pool_keep(folder_resolve(request->prefix))
                                           : NULL;
    struct case_build build;

    if (!prefix && (request->conda || request->prefix))
        return describe_failure(result);

    const int built = case_build(test, options, prefix, &build);
    if (build.executable.log)
        fputs(build.executable.log, stderr);
    const enum status status = built == 0 ? case_measure(test, &build, options, baseline, result)
                                          : describe_failure(result);
    case_build_remove(&build);
    return status;
}

/* Under --source, a script's own come after its name, and not after its interpreter's. */
static struct texts own_arguments(const struct source_request *request, struct texts command)
{
    if (request->file)
        return texts_from(command, 0);
    for (size_t i = 1; request->kept && i < command.count; i++)
        if (language_is(request->kept, LANGUAGE_PYTHON) &&
            strcmp(basename(command.items[i]), basename(request->kept)) == 0)
            return texts_from(command, i + 1);
    return texts_from(command, 1);
}

enum status run_with_source(const struct source_request *request,
                            const struct measure_options *options,
                            const struct baseline_request *baseline, struct result **result)
{
    const char *path = request->file ? request->file : request->kept;
    struct test_case test = {.compile = request->compile,
                             .arguments = own_arguments(request, options->command)};

    if (check_request(request) != 0 || (path && case_open(&test, path, options) != 0))
        return STATUS_USAGE;
    if (request->file)
        return compile_and_run(request, &test, options, baseline, result);

    const enum status status = run_measure(options, baseline, result);
    if (request->kept && *result) {
        (*result)->source = case_describe(&test);
        result_finish(*result);
    }
    return status;
}
