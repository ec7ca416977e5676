#include "doctor/sample_run.h"

#include "doctor/sample.h"
#include "launch/scratch.h"
#include "launch/tool.h"
#include "model/result_files.h"
#include "support/files.h"

#include <stdlib.h>

#define COMMAND_PREFIX "memslope: "

static const struct result *run_in(const char *folder, struct texts arguments)
{
    const char *path = pool_printf("%s/result.json", folder);
    struct tool self = {.words = TEXTS_OF("/proc/self/exe", "run", "--iterations", "64",
                                          "--timeout", "60", "--json", path)};
    struct result_file file;

    texts_add_all(&self.words, arguments);
    if (tool_run(&self) != 0)
        return NULL;

    const struct result *result = result_file_read(path, &file) == 0 ? file.run : NULL;
    if (result && !*result->reason)
        return result;

    const char *said = strstr(self.output, COMMAND_PREFIX);
    const char *why = result ? result->reason : said ? said + strlen(COMMAND_PREFIX) : self.output;
    error_set("%.*s", (int)strcspn(why, "\n"), why);
    return NULL;
}

const char *doctor_make_scratch(void)
{
    const char *chosen = getenv("MEMSLOPE_SCRATCH");

    return pool_keep(scratch_make(chosen && *chosen ? chosen : NULL));
}

/* With a source, its file follows the arguments. */
static const struct result *run(struct texts arguments, const char *source)
{
    const char *folder = doctor_make_scratch();
    const struct result *result = NULL;

    if (!folder)
        return NULL;

    const char *path = pool_printf("%s/sample.c", folder);
    if (source)
        *LIST_PUSH(arguments) = path;
    if (!source || file_replace(path, source, strlen(source)) == 0)
        result = run_in(folder, arguments);
    folder_remove(folder);
    return result;
}

const struct result *doctor_run_sample(const char *argument)
{
    const char *sample = pool_keep(path_of_helper(SAMPLE_PROGRAM));

    if (!sample)
        return NULL;
    return run(argument ? TEXTS_OF("--", sample, argument) : TEXTS_OF("--", sample), NULL);
}

const struct result *doctor_run_source(const char *text, struct texts options)
{
    return run(texts_from(options, 0), text);
}

double doctor_slope(const struct result *result, const char *metric)
{
    const struct result_metric *found = result_metric(result, metric);

    return found && found->verdict == VERDICT_GROWING ? found->slope : 0;
}
