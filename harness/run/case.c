#include "run/case.h"

#include "measure/launch/launch.h"
#include "support/files.h"
#include "support/json.h"
#include "compile/headers.h"

#include <stdlib.h>
#include <string.h>

int case_open(struct test_case *test, const char *path, const struct measure_options *options)
{
    test->compile.has_ranks = options->ranks || options->launcher;
    return compile_check_options(&test->compile) == 0 ? case_file_read(&test->source, path) : -1;
}

json_t *case_json(const struct test_case *test, const struct string_list *arguments,
                  const struct executable *executable)
{
    json_t *json = compile_json(&test->source, &test->compile, arguments, executable);

    case_headers_add(json, &test->source, test->compile.cflags);
    return json;
}

int case_build_begin(struct case_build *build, const struct measure_options *options)
{
    *build = (struct case_build){.folder = launch_make_folder(options)};
    return build->folder ? 0 : -1;
}

int case_build(const struct test_case *test, const struct measure_options *options,
               const char *prefix, struct case_build *build)
{
    if (case_build_begin(build, options) != 0)
        return -1;
    return compile_case(&test->source, &test->compile, prefix, build->folder, &build->executable);
}

void case_build_free(struct case_build *build)
{
    if (build->folder)
        folder_remove(build->folder);
    free(build->folder);
    executable_free(&build->executable);
    *build = (struct case_build){0};
}

enum status case_measure(const struct test_case *test, const struct case_build *build,
                         const struct measure_options *options,
                         const struct baseline_request *baseline, json_t **result)
{
    struct measure_options own = *options;

    own.command = (struct string_list){0};
    string_list_add(&own.command, build->executable.path);
    string_list_add_all(&own.command, &test->arguments);

    enum status status = trial_run(&own, baseline, result);
    if (*result) {
        /* Its scratch folder will be gone. */
        json_array_set_new(json_object_get(*result, "command"), 0,
                           json_text(basename(build->executable.path)));
        json_object_set_new(*result, "source",
                            case_json(test, &test->arguments, &build->executable));
    }
    string_list_free(&own.command);
    return status;
}
