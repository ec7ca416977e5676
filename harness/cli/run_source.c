#include "cli/run_source.h"

#include "launch/process.h"
#include "measure/result/result.h"
#include "support/files.h"
#include "support/memory.h"
#include "versions/conda.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
static char *install(const char *spec, const struct test_case *test)
{
    size_t length = strcspn(spec, "=");
    const char *version = spec[length] ? spec + length + strspn(spec + length, "=") : NULL;
    char *package = xstrndup(spec, length), *prefix = NULL;
    struct conda conda;

    if (conda_open(&conda, package, test) == 0)
        prefix = conda_install(&conda, version);
    conda_close(&conda);
    free(package);
    return prefix;
}

/* A script that reads --json must not find the result of an earlier run there. */
static enum status describe_failure(json_t **result)
{
    const enum status status = process_interrupt() ? STATUS_FAILED : STATUS_USAGE;

    *result = result_from_failure(error_message());
    json_object_set_new(*result, "status", json_integer(status));
    return status;
}

static enum status compile_and_run(const struct source_request *request,
                                   const struct test_case *test,
                                   const struct measure_options *options,
                                   const struct baseline_request *baseline, json_t **result)
{
    char *prefix = request->conda    ? install(request->conda, test)
                   : request->prefix ? folder_resolve(request->prefix)
                                     : NULL;
    struct case_build build;

    if (!prefix && (request->conda || request->prefix))
        return describe_failure(result);

    int built = case_build(test, options, prefix, &build);
    if (build.executable.log)
        fputs(build.executable.log, stderr);
    const enum status status = built == 0 ? case_measure(test, &build, options, baseline, result)
                                          : describe_failure(result);
    case_build_free(&build);
    free(prefix);
    return status;
}

enum status run_with_source(const struct source_request *request,
                            const struct measure_options *options,
                            const struct baseline_request *baseline, json_t **result)
{
    const char *path = request->file ? request->file : request->kept;
    struct test_case test = {.compile = request->compile, .arguments = options->command};
    enum status status;

    if (check_request(request) != 0 || (path && case_open(&test, path, options) != 0))
        status = STATUS_USAGE;
    else if (request->file)
        status = compile_and_run(request, &test, options, baseline, result);
    else
        status = trial_run(options, baseline, result);
    if (request->kept && *result) {
        const struct string_list arguments = {options->command.items + 1,
                                              options->command.count - 1};
        json_object_set_new(*result, "source", case_json(&test, &arguments, NULL));
    }
    case_file_free(&test.source);
    return status;
}
