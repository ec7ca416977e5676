#include "run/case.h"

#include "compile/headers.h"
#include "launch/words.h"
#include "measure/launch/launch.h"
#include "support/files.h"

int case_open(struct test_case *test, const char *path, const struct measure_options *options)
{
    test->compile.has_ranks = options_use_launcher(options);
    return compile_check_options(&test->compile) == 0 ? case_file_read(&test->source, path) : -1;
}

struct result_source *case_describe(const struct test_case *test)
{
    struct result_source *source = POOL_NEW(
        struct result_source, .name = basename(test->source.path), .text = test->source.text,
        .headers = test->source.local_headers, .arguments = texts_from(test->arguments, 0),
        .cflags = words_of(test->compile.cflags), .libs = words_of(test->compile.libs));

    headers_gather(source, &test->source);
    return source;
}

int case_build_begin(struct case_build *build, const struct measure_options *options)
{
    *build = (struct case_build){.folder = pool_keep(launch_make_folder(options))};
    return build->folder ? 0 : -1;
}

int case_build(const struct test_case *test, const struct measure_options *options,
               const char *prefix, struct case_build *build)
{
    if (case_build_begin(build, options) != 0)
        return -1;
    return compile_case(&test->source, &test->compile, prefix, build->folder, &build->executable);
}

void case_build_remove(const struct case_build *build)
{
    if (build->folder)
        folder_remove(build->folder);
}

/* The same for every version, and without the scratch folder, which will be gone. */
static void name_command(struct result *result, const struct executable *executable)
{
    result->command = texts_from(result->command, executable->words.count - 1);
    if (executable->command.count > 0)
        result->command.items[0] = basename(executable->path);
}

enum status case_measure(const struct test_case *test, const struct case_build *build,
                         const struct measure_options *options,
                         const struct baseline_request *baseline, struct result **result)
{
    const struct executable *executable = &build->executable;
    struct measure_options own = *options;

    own.mpi_user = executable->mpi_user;
    own.command = texts_from(executable->words, 0);
    texts_add_all(&own.command, test->arguments);

    const enum status status = run_measure(&own, baseline, result);
    if (*result) {
        struct result_source *source = case_describe(test);

        source->compiler = executable->compiler;
        source->compiled_with = texts_from(executable->command, 0);
        (*result)->source = source;
        if ((*result)->command.count > 0)
            name_command(*result, executable);
        result_finish(*result);
    }
    return status;
}
