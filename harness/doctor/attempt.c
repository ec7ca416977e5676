#include "doctor/attempt.h"

#include "doctor/sample.h"
#include "launch/process.h"
#include "launch/scratch.h"
#include "report/query.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RESULT_SIZE = 64 << 20 };

#define COMMAND_PREFIX "memslope: "

static void explain_failure(const json_t *result, const char *output)
{
    const char *said = strstr(output, COMMAND_PREFIX), *why = json_text_at(result, "reason");

    if (!*why)
        why = said ? said + strlen(COMMAND_PREFIX) : output;
    error_set("%.*s", (int)strcspn(why, "\n"), why);
}

static json_t *run_in(const char *folder, const struct string_list *arguments)
{
    char *path = xasprintf("%s/result.json", folder), *output = NULL;
    const char *const fixed[] = {"/proc/self/exe", "run", "--iterations", "64",
                                 "--timeout",      "60",  "--json",       path};
    struct string_list words = {0};
    struct process_outcome outcome;
    json_t *result = NULL;

    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        string_list_add(&words, fixed[i]);
    string_list_add_all(&words, arguments);
    if (process_run(&(struct process_spec){.argv = words.items, .output = &output}, &outcome) ==
        0) {
        result = json_read_object(path, MAX_RESULT_SIZE);
        if (!result || json_object_get(result, "reason")) {
            explain_failure(result, output);
            json_decref(result);
            result = NULL;
        }
    }
    string_list_free(&words);
    free(output);
    free(path);
    return result;
}

char *doctor_make_scratch(void)
{
    const char *chosen = getenv("MEMSLOPE_SCRATCH");
    return scratch_make(chosen && *chosen ? chosen : NULL);
}

/* Frees the arguments. With a source, its file is the last of them. */
static json_t *run(struct string_list *arguments, const char *source)
{
    char *folder = doctor_make_scratch();
    json_t *result = NULL;

    if (folder) {
        char *path = xasprintf("%s/sample.c", folder);
        if (source)
            string_list_add(arguments, path);
        if (!source || file_replace(path, source, strlen(source)) == 0)
            result = run_in(folder, arguments);
        folder_remove(folder);
        free(path);
    }
    free(folder);
    string_list_free(arguments);
    return result;
}

json_t *doctor_run_sample(const char *argument)
{
    struct string_list arguments = {0};
    char *sample = path_of_helper(SAMPLE_PROGRAM);

    if (!sample)
        return NULL;
    string_list_add(&arguments, "--");
    string_list_take(&arguments, sample);
    if (argument)
        string_list_add(&arguments, argument);
    return run(&arguments, NULL);
}

json_t *doctor_run_source(const char *text, const char *const *options)
{
    struct string_list arguments = {0};

    for (; *options; options++)
        string_list_add(&arguments, *options);
    return run(&arguments, text);
}

double doctor_slope(const json_t *result, const char *name)
{
    const json_t *metric = query_metric(result, name);
    return json_text_is(metric, "verdict", "growing") ? json_number_at(metric, "slope") : 0;
}
