#include "report/words/job.h"

#include "model/result_job.h"
#include "report/words/holders.h"
#include "report/words/sites.h"
#include "report/words/verdict.h"
#include "support/units.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, YEAR = 365 * DAY };

/* A forecast that looks ahead more than so many times what was measured is only a guess. */
enum { FAR_AHEAD = 100 };

static const double LATE_START = 2.0 / 3, LARGE_RISE = 0.1; /* of the job's length, and its level */

static const char *two_units(double seconds, double large, const char *large_name, double small,
                             const char *small_name)
{
    const double smalls = round(seconds / small), each = large / small;
    const double rest = fmod(smalls, each);

    return pool_printf("%.0f %s%s", floor(smalls / each), large_name,
                       rest > 0 ? pool_printf(" %.0f %s", rest, small_name) : "");
}

const char *job_time_text(double seconds)
{
    if (seconds >= YEAR)
        return "over a year";
    if (seconds >= 10 * DAY)
        return pool_printf("%.0f days", seconds / DAY);
    if (seconds >= 2 * DAY)
        return two_units(seconds, DAY, "days", HOUR, "h");
    if (seconds >= HOUR)
        return two_units(seconds, HOUR, "h", MINUTE, "min");
    if (seconds >= 10 * MINUTE)
        return pool_printf("%.0f min", seconds / MINUTE);
    if (seconds >= 2 * MINUTE)
        return two_units(seconds, MINUTE, "min", 1, "s");
    return pool_printf(seconds >= 10 ? "%.0f s" : "%.2g s", seconds);
}

static const char *bytes_text(double bytes)
{
    return sentence_amount("bytes", bytes);
}

static const char *on_node(const struct result *result)
{
    return result->nodes.count > 1 ? pool_printf(" on %s", result->job->host) : "";
}

static const struct result_stage *steepest_growing_stage(const struct result *result)
{
    const struct result_stage *steepest = NULL;

    FOR_EACH (stage, result->stages)
        if (stage->verdict == VERDICT_GROWING && (!steepest || stage->slope > steepest->slope))
            steepest = stage;
    return steepest;
}

/* A last stage is often the writing of results, and so passes. But it may be a leak's start. */
static const struct result_stage *late_rise(const struct result *result)
{
    const struct result_stage *last =
        result->stages.count > 1 ? &result->stages.items[result->stages.count - 1] : NULL;

    return last && last->verdict == VERDICT_BOUNDED && last->from >= LATE_START * last->to &&
                   last->slope * (last->to - last->from) >= LARGE_RISE * last->level
               ? last
               : NULL;
}

static const char *pass_caveat(const struct result *result)
{
    const struct result_stage *grown = steepest_growing_stage(result), *late = late_rise(result);

    if (grown)
        return pool_printf(", but one stage grew %s", sentence_rate(result, "bytes", grown->slope));
    return late ? pool_printf(", but rose %s in its last %s",
                              sentence_rate(result, "bytes", late->slope),
                              job_time_text(late->to - late->from))
                : "";
}

const char *job_pass_sentence(const struct result *result)
{
    return pool_printf("the job uses %s%s, and grows at most %s an hour%s",
                       bytes_text(result->forecast ? result->forecast->used : 0), on_node(result),
                       bytes_text(HOUR * result->job->at_most.value), pass_caveat(result));
}

static const char *reason_of(const struct result *result, const struct result_metric *metric)
{
    static const char *const clauses[COURSES] = {
        [COURSE_DYING] = "still rises, but that is dying away",
        [COURSE_SAWTOOTH] = "rises and falls back again, as under a garbage collector",
        [COURSE_SLIGHT] = "rises, but by too little to matter",
        [COURSE_ONE_TIME] = "rises only briefly at each place, as in start-up or final output",
        [COURSE_WARM_UP] = "rises by no more than its runtime takes to warm up",
        [COURSE_FIRST_TOUCH] = "rises only until memory that was allocated earlier is full",
    };

    if (metric->within_caches)
        return pool_printf("rises within the limits of %s", holders_cache_names(result));
    return metric->within_capacity ? "rises within --capacity" : clauses[metric->course];
}

void job_add_reasons(struct texts *details, const struct result *result)
{
    struct texts told = {0};

    FOR_EACH (metric, result->metrics) {
        const char *reason = reason_of(result, metric);
        if (!reason || !metric_is_gated(metric) || texts_contain(told, reason))
            continue;
        texts_add_once(&told, reason);
        texts_add(details, "%s%s %s.", metric->name,
                  sentence_in_worker(result, metric->worker, metric->rank.value), reason);
    }
    FOR_EACH (stage, result->stages)
        if (stage->verdict == VERDICT_GROWING)
            texts_add(details,
                      "From %s to %s it grew %s, and then gave that back. A longer stage would "
                      "take more.",
                      job_time_text(stage->from), job_time_text(stage->to),
                      stage->site ? site_sentence(result, "bytes", stage->site)
                                  : sentence_rate(result, "bytes", stage->slope));
}

static const char *limit_text(const struct result_forecast *forecast)
{
    static const char *const formats[][2] = {
        [LIMIT_FROM_UNSTATED] = {"the", " limit"},
        [LIMIT_FROM_OPTION] = {"the", " limit"},
        [LIMIT_FROM_CONTROL_GROUP] = {"its control group's", " limit"},
        [LIMIT_FROM_BATCH_JOB] = {"the batch job's", " limit"},
        [LIMIT_FROM_NODE] = {"the node's", ""},
    };
    const char *const *words = formats[forecast->limit_from];

    return pool_printf("%s %s%s", words[0],
                       format_limit((uint64_t)fmin(fabs(forecast->limit), 1e19)).text, words[1]);
}

static void add_wall_time(struct texts *details, const struct result_forecast *forecast)
{
    const double wall = forecast->wall_time.value, margin = wall - forecast->seconds.value;

    if (!forecast->wall_time.known || wall <= forecast->at)
        return;
    if (forecast->seconds.known && margin > 0)
        texts_add(details, "That is %s before its wall time of %s is up.", job_time_text(margin),
                  job_time_text(wall));
    else
        texts_add(details, "Its wall time of %s is up first, when it would use %s.",
                  job_time_text(wall),
                  bytes_text(forecast->used + forecast->slope * (wall - forecast->at)));
}

static const double FORESEEABLE = 7 * 24 * 3600; /* seconds: few jobs run for longer */

static void add_usage(struct texts *details, const struct result *result)
{
    const struct result_forecast *forecast = result->forecast;
    double most = 0;

    FOR_EACH (level, result->job->memory.values)
        most = fmax(most, *level);
    if (forecast->limit_from == LIMIT_FROM_NODE || forecast->limit <= 0)
        return;
    if (most > forecast->limit)
        texts_add(details, "It has used %s, which is over %s.", bytes_text(most),
                  limit_text(forecast));
    else if (result->job->at_most.value * FORESEEABLE > forecast->limit - most)
        texts_add(details, "It has %s to spare under %s, which lasts at least %s.",
                  bytes_text(forecast->limit - most), limit_text(forecast),
                  job_time_text((forecast->limit - most) / result->job->at_most.value));
    else
        texts_add(details, "It stays under %s, with %s to spare.", limit_text(forecast),
                  bytes_text(forecast->limit - most));
}

void job_add_forecast(struct texts *details, const struct result *result)
{
    const struct result_forecast *forecast = result->forecast;

    if (!result->job || !forecast)
        return;
    if (!forecast->seconds.known) {
        add_usage(details, result);
        return;
    }

    const double left = forecast->seconds.value - forecast->at;
    const char *use =
        result->running
            ? pool_printf("It uses %s%s now", bytes_text(forecast->used), on_node(result))
            : pool_printf("It used %s%s after %s", bytes_text(forecast->used), on_node(result),
                          job_time_text(forecast->at));
    if (left <= 0) {
        texts_add(details, "%s, and passed %s after %s.", use, limit_text(forecast),
                  job_time_text(forecast->seconds.value));
        return;
    }
    texts_add(details, "%s, and %s%s %s in %s%s.", use,
              result_shows_growth(result) ? "" : "if this goes on, ",
              result->running ? "reaches" : "would reach", limit_text(forecast),
              job_time_text(left), result->running || left >= YEAR ? "" : " more");
    add_wall_time(details, forecast);
    if (left > FAR_AHEAD * forecast->at)
        texts_add(details, "That looks far ahead from %s, so a longer run would be surer.",
                  job_time_text(forecast->at));
}
