#include "versions/step.h"

#include "compile/prefix.h"
#include "launch/process.h"
#include "report/query.h"
#include "model/result_files.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/map.h"
#include "support/memory.h"
#include "versions/cache.h"
#include "versions/key.h"
#include "versions/makeup.h"
#include "versions/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * The case is compiled every time, so the program itself stands for all the headers, the compiler,
 * the flags and any static library. The folders cover what is loaded with dlopen().
 */
static uint64_t installation_key(uint64_t key, const char *prefix,
                                 const struct executable *executable)
{
    struct string_list folders = {0};

    key = key_mix_file(map_mix_text(key, prefix), executable->path);
    for (size_t i = 0; i < executable->libraries.count; i++) {
        const char *path = executable->libraries.items[i];
        key =
            prefix_holds_library(prefix, path) ? key_mix_file(key, path) : key_mix_stamp(key, path);
    }
    prefix_library_folders(prefix, &folders);
    for (size_t i = 0; i < folders.count; i++)
        key = key_mix_folder(key, folders.items[i]);
    string_list_free(&folders);
    return key;
}

/* NULL if there is no cache, which only makes a search slower. */
static char *saved_path(const struct bench *bench, struct attempt attempt, const char *prefix,
                        const struct executable *executable)
{
    const struct test_case *test = bench->test;
    json_t *source = case_json(test, &test->arguments, NULL);
    char *text = json_dumps(source, JSON_COMPACT);
    uint64_t key = map_mix_text(key_mix_environment(key_mix_self(bench->options_key)), text);

    for (size_t i = 0; i < test->arguments.count; i++)
        key = key_mix_word(key, test->arguments.items[i]);
    key = map_mix(map_mix(key, (uint64_t)(attempt.budget * 1e3)), (uint64_t)attempt.repeat);

    char *name = xasprintf("%016" PRIx64 ".json", installation_key(key, prefix, executable));
    char *path = cache_path(CACHE_STEPS, name);
    free(name);
    free(text);
    json_decref(source);
    return path;
}

/* Growth often ends in a failure, as when memory runs out, so what was seen of it is said too. */
static char *reason_of(const json_t *result)
{
    const char *metric = sentence_deciding_metric(result), *reason = json_text_at(result, "reason");

    if (query_is_decided(result))
        return NULL;
    if (json_text_is(result, "verdict", "inconclusive") && metric)
        return sentence_verdict(result, metric);
    if (!query_shows_growth(result))
        return xstrdup(reason);

    char *measured = sentence_until_then(result), *both = xasprintf("%s. %s", reason, measured);
    free(measured);
    return both;
}

static void launch(struct step *step, const struct bench *bench, struct attempt attempt,
                   const struct case_build *build)
{
    const struct baseline_request no_baseline = {0};
    struct measure_options options = *bench->options;

    if (options.announce) /* someone is watching, but a line per launch would bury the verdicts */
        progress_say("measuring %s", step->label);
    options.announce = NULL;
    options.is_saved = true; /* in the cache, from which a later --json may be answered */
    if (attempt.budget > 0)
        options.budget = attempt.budget;
    step->misused =
        case_measure(bench->test, build, &options, &no_baseline, &step->result) == STATUS_USAGE;
    step->reason = step->misused ? xstrdup(error_message()) : reason_of(step->result);
}

/* A verdict that its own metrics bear out, or NULL. */
static json_t *recall(const char *path)
{
    if (access(path, F_OK) != 0)
        return NULL;

    json_t *saved = result_read(path);
    const char *deciding = sentence_deciding_metric(saved);
    if (query_is_decided(saved) && deciding && query_is_decided(query_metric(saved, deciding)) &&
        query_shows_growth(saved) == query_metric_grows(query_metric(saved, deciding)))
        return saved;
    if (saved)
        error_set("%s is damaged", path);
    progress_say("measuring again: %s", error_message());
    json_decref(saved);
    return NULL;
}

static void warn_of_cache(void)
{
    static bool warned;

    if (!warned && !process_interrupt())
        progress_say("measurements are not kept for next time: %s", error_message());
    warned = true;
}

/* Only a verdict is kept: a failure may be the machine's, and gone tomorrow. */
static void recall_or_launch(struct step *step, const struct bench *bench, struct attempt attempt,
                             const char *prefix, const struct case_build *build)
{
    char *path = saved_path(bench, attempt, prefix, &build->executable);

    if (!path)
        warn_of_cache();
    step->result = path && !bench->fresh ? recall(path) : NULL;
    step->cached = step->result != NULL;
    if (!step->cached) {
        launch(step, bench, attempt, build);
        if (path && step_is_decided(step) && !process_interrupt() &&
            json_write(step->result, path) != 0)
            warn_of_cache();
    }
    free(path);
}

void step_measure(struct step *step, const struct bench *bench, struct attempt attempt)
{
    struct case_build build = {0};

    step_reset(step);
    step->label = origin_label(bench->origin, step->version);
    step->brief = attempt.budget > 0;

    char *prefix = origin_install(bench->origin, step->version);
    if (prefix && case_build(bench->test, bench->options, prefix, &build) == 0) {
        recall_or_launch(step, bench, attempt, prefix, &build);
        step->makeup =
            makeup_describe(prefix, bench->origin->conda.package, &build.executable, step->result);
    } else {
        step->reason = xstrdup(error_message());
    }
    case_build_free(&build);
    free(prefix);
}

void step_reset(struct step *step)
{
    free(step->label);
    free(step->reason);
    json_decref(step->result);
    json_decref(step->makeup);
    *step = (struct step){.version = step->version};
}

const char *step_verdict(const struct step *step)
{
    if (step_is_decided(step))
        return json_text_at(step->result, "verdict");
    if (!step->misused &&
        (query_is_decided(step->result) || json_text_is(step->result, "verdict", "inconclusive")))
        return "inconclusive";
    return "skipped";
}

double step_growth(const struct step *step, const char *name)
{
    const json_t *metric = query_metric(step->result, name);

    return query_metric_grows(metric) ? json_number_at(metric, "slope") : 0;
}
