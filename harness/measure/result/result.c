#include "measure/result/result.h"

#include "analysis/series/pace.h"
#include "analysis/blame.h"
#include "analysis/series/judged.h"
#include "measure/result/remarks.h"
#include "measure/result/breakdown.h"
#include "measure/result/ranks.h"
#include "measure/result/sites.h"
#include "measure/launch/ticks.h"
#include "support/json.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

static void set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

static json_t *worst_metric_json(const struct measurement *measurement,
                                 const struct measure_options *options, const char *name)
{
    struct metric_tally tally = measurement_tally(measurement, name);
    const struct metric *metric = tally.worst->metric;
    json_t *json = metric_json(&metric->judgement);

    set_integer(json, "rank", tally.launch->ranks[tally.worst->rank_index].number);
    json_object_set_new(json, "unit", json_string(unit_name(metric->unit)));
    json_object_set_new(json, "gated", json_boolean(metric->gated));
    set_integer(json, "growing_ranks", (int64_t)tally.growing_ranks);
    set_integer(json, "growing_launches", (int64_t)tally.growing_launches);
    if (metric->judgement.verdict == VERDICT_INCONCLUSIVE) {
        char *advice = remarks_advice(measurement, options, metric);
        json_object_set_new(json, "advice", json_text(advice));
        free(advice);
    }
    json_object_set_new(json, "series", series_json(&tally.worst->series));
    return json;
}

static json_t *metrics_json(const struct measurement *measurement,
                            const struct measure_options *options)
{
    struct string_list names = measurement_metric_names(measurement);
    json_t *metrics = json_object();

    for (size_t i = 0; i < names.count; i++)
        json_object_set_new(metrics, names.items[i],
                            worst_metric_json(measurement, options, names.items[i]));
    string_list_free(&names);
    return metrics;
}

static json_t *ranks_json(const struct launch *launch)
{
    json_t *ranks = json_array();

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
         rank++) {
        json_t *metrics = json_object();
        for (size_t i = 0; i < rank->metric_count; i++)
            json_object_set_new(metrics, rank->metrics[i].name,
                                metric_json(&rank->metrics[i].judgement));
        json_array_append_new(ranks,
                              json_pack("{s:i, s:s, s:I, s:s, s:s, s:i, s:o}", "rank", rank->number,
                                        "verdict", verdict_name(rank_verdict(rank)), "iterations",
                                        (json_int_t)rank->iterations, "host", rank->host, "program",
                                        rank->program, "pid", rank->pid, "metrics", metrics));
    }
    return ranks;
}

/* The heap always, so that every phase is listed; other metrics where they changed. */
static void add_phase(json_t *phases, const struct rank *rank, size_t index)
{
    const struct phase *phase = &rank->phases[index];

    for (const struct metric *metric = rank->metrics; metric < rank->metrics + rank->metric_count;
         metric++) {
        if (metric->series != METRIC_HEAP && metric->phase_changes[index] == 0)
            continue;
        json_t *json =
            json_pack("{s:s, s:i, s:s, s:I, s:I, s:b}", "name", phase->name, "rank", rank->number,
                      "metric", metric->name, "change", (json_int_t)metric->phase_changes[index],
                      "visits", (json_int_t)phase->visits, "in_loop", phase->in_loop);
        if (phase->estimated && metric_is_surveyed(metric))
            json_object_set_new(json, "estimated", json_true());
        json_array_append_new(phases, json);
    }
}

static json_t *phases_json(const struct launch *launch)
{
    json_t *phases = json_array();

    for (size_t i = 0; i < launch->rank_count; i++)
        for (size_t j = 0; j < launch->ranks[i].phase_count; j++)
            add_phase(phases, &launch->ranks[i], j);
    return phases;
}

static json_t *libraries_json(const struct launch *launch)
{
    json_t *libraries = json_array();

    for (const struct library *library = launch->libraries;
         library < launch->libraries + launch->library_count; library++)
        json_array_append_new(
            libraries, json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(library->name),
                                 "version", json_text(library->version), "path",
                                 json_text(library->path), "build", json_text(library->build)));
    return libraries;
}

static json_t *search_json(const struct measurement *measurement)
{
    json_t *launches = json_array();

    for (const struct launch_summary *launch = measurement->history;
         launch < measurement->history + measurement->history_count; launch++)
        json_array_append_new(launches,
                              json_pack("{s:I, s:s, s:o}", "iterations",
                                        (json_int_t)launch->iterations, "verdict", launch->verdict,
                                        "seconds", json_measured(launch->seconds)));
    return json_pack("{s:s, s:o}", "ended_by", length_limit_name(measurement->limit), "launches",
                     launches);
}

static json_t *time_json(const struct launch *launch)
{
    const struct sample *end = &launch->clock.last;
    double loop = (double)end->value * 1e-9, early, late;
    bool rising = pace_slows_down(&launch->clock, &early, &late);
    json_t *time = json_pack(
        "{s:o, s:o, s:b}", "launch", json_measured(launch->seconds), "per_iteration",
        json_measured(end->iteration ? loop / (double)end->iteration : 0), "rising", rising);

    if (rising) {
        json_object_set_new(time, "early", json_measured(early));
        json_object_set_new(time, "late", json_measured(late));
    }
    return time;
}

static json_t *options_json(const struct measure_options *options)
{
    return json_pack("{s:I, s:I, s:o, s:o, s:b, s:o, s:o}", "quarantine",
                     (json_int_t)options->quarantine, "capacity", (json_int_t)options->capacity,
                     "gate", json_text_list(&options->gate), "ignore",
                     json_text_list(&options->ignore), "no_stacks", options->no_stacks, "suppress",
                     json_text_list(&options->suppress), "watch", json_text_list(&options->watch));
}

static json_t *environment_json(const struct measurement *measurement, const struct launch *launch)
{
    struct utsname system = {0};

    uname(&system);
    return json_pack("{s:s, s:i, s:o, s:o, s:o, s:o}", "memslope", MEMSLOPE_VERSION, "ranks",
                     launch->world_size, "launcher", json_text_list(&measurement->launcher),
                     "kernel", json_text(system.release), "machine", json_text(system.machine),
                     "glibc", json_text(gnu_get_libc_version()));
}

static void add_ticks(json_t *result, const struct launch *launch,
                      const struct measure_options *options)
{
    json_t *stated = json_object_get(result, "options");

    if (options->skip_ticks)
        set_integer(stated, "skip_ticks", options->skip_ticks);
    if (options->tick_on)
        json_object_set_new(stated, "tick_on", json_text(options->tick_on));
    if (launch->by_calls && launch->took_count)
        set_integer(result, "count", launch_count_to_repeat(launch));
    if (options->tick_every > 0) {
        json_object_set_new(stated, "tick_every", json_measured(options->tick_every));
        json_object_set_new(
            result, "x",
            json_pack("{s:n, s:s, s:o}", "column", "unit", "second", "length",
                      json_measured((double)launch->iterations * options->tick_every)));
    }
    ticks_note_python_garbage(result, options);
    ticks_to_seconds(result, options);
}

json_t *result_from_measurement(const struct measurement *measurement,
                                const struct measure_options *options)
{
    const struct launch *launch = measurement_worst_launch(measurement);
    struct string_list notes = remarks_notes(measurement, options);
    json_t *result =
        json_pack("{s:i, s:s}", "format", RESULT_FORMAT, "verdict", launch_verdict_name(launch));

    if (launch->reason)
        json_object_set_new(result, "reason", json_text(launch->reason));
    set_integer(result, "iterations", launch->iterations);
    json_object_set_new(result, "command", json_text_list(&options->command));
    json_object_set_new(result, "notes", json_text_list(&notes));
    json_object_set_new(result, "launches",
                        json_pack("{s:I, s:I}", "total", (json_int_t)measurement->launch_count,
                                  "growing",
                                  (json_int_t)measurement_growing_launches(measurement)));
    json_object_set_new(result, "libraries", libraries_json(launch));
    json_object_set_new(result, "options", options_json(options));
    json_object_set_new(result, "environment", environment_json(measurement, launch));
    json_object_set_new(result, "search", search_json(measurement));
    json_object_set_new(result, "time", time_json(launch));
    json_object_set_new(result, "metrics", metrics_json(measurement, options));
    json_object_set_new(result, "ranks", ranks_json(launch));
    json_object_set_new(result, "phases", phases_json(launch));
    result_add_rank_summaries(result, launch);
    result_add_breakdown(result, measurement);
    result_add_sites(result, measurement, options);
    result_add_blame(result, measurement, options);
    add_ticks(result, launch, options);
    string_list_free(&notes);
    return result;
}

json_t *result_from_failure(const char *reason)
{
    return json_pack("{s:i, s:s, s:o, s:i, s:{s:i, s:i}, s:[], s:{}, s:[], s:[], s:[]}", "format",
                     RESULT_FORMAT, "verdict", "failed", "reason", json_text(reason), "iterations",
                     0, "launches", "total", 0, "growing", 0, "libraries", "metrics", "ranks",
                     "phases", "sites");
}
