#include "report/words/verdict.h"

#include "model/result_job.h"
#include "report/escape.h"
#include "report/words/blame.h"
#include "report/words/holders.h"
#include "report/words/job.h"
#include "report/words/sites.h"
#include "support/units.h"

enum { LONGEST_AMOUNT = 47, SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

const char *sentence_number(double value)
{
    return pool_printf("%s", format_number(value).text);
}

const char *sentence_amount(const char *unit, double value)
{
    if (strcmp(unit, "bytes") == 0)
        return pool_printf("%s", format_bytes(value).text);
    if (!*unit || strcmp(unit, "count") == 0)
        return sentence_number(value);

    /* A logged column keeps its own unit, but nobody reads "288,281,600 kB" at a glance. */
    if (size_suffix_scale(unit) > 0 && fabs(value) >= 10000)
        return sentence_amount("bytes", value * size_suffix_scale(unit));

    const char *number = sentence_number(value);
    return pool_printf("%s %.*s", number, LONGEST_AMOUNT - (int)strlen(number) - 1, unit);
}

const char *sentence_rate(const struct result *result, const char *unit, double slope)
{
    return pool_printf("%s per %s", sentence_amount(unit, slope), result_step(result));
}

const char *sentence_on_rank(const struct result *result, double rank)
{
    return result_rank_count(result) > 1 ? pool_printf(" on rank %.0f", rank) : "";
}

const char *sentence_in_worker(const struct result *result, const char *worker, double rank)
{
    return pool_printf("%s%s%s", *worker ? " in the worker " : "", worker,
                       sentence_on_rank(result, rank));
}

static const char *length_of(const struct result *result)
{
    const double count = result_step_count(result);

    return pool_printf("%s %s%s", sentence_number(count), result_step(result),
                       count == 1 ? "" : "s");
}

/* " by 8 kB". A metric that fell before it rose can end at or below its start. */
static const char *rise_of(const struct result_metric *metric)
{
    if (metric->retained <= 0)
        return "";
    return pool_printf(" by %s", sentence_amount(metric->unit, metric->retained));
}

static const char *const cause_clauses[RSS_CAUSES] = {
    [RSS_UNSTATED] = "",
    [RSS_HEAP] = " with the heap",
    [RSS_MAPPED] = " with the mappings",
    [RSS_FRAGMENTATION] = " through fragmentation",
    [RSS_ARENAS] = " in malloc's arenas",
    [RSS_FIRST_TOUCH] = " through first touches",
};

const struct result_metric *rss_rising_ungated(const struct result *result)
{
    const struct result_metric *rss = result_metric(result, "rss");

    if (!rss || rss->gated != ANSWER_NO)
        return NULL;
    return rss->verdict == VERDICT_GROWING || rss->cause != RSS_UNSTATED ? rss : NULL;
}

double rise_in_loop(const struct result_metric *metric)
{
    return metric->retained - numbers_at(metric->series.values, 1);
}

const char *sentence_rss(const struct result *result, const struct result_metric *rss)
{
    if (rss->verdict == VERDICT_GROWING)
        return sentence_verdict(result, rss);
    return pool_printf("rss rose by %s%s%s%s", sentence_amount(rss->unit, rise_in_loop(rss)),
                       sentence_on_rank(result, rss->rank.value), cause_clauses[rss->cause],
                       verdict_passes(rss->verdict) ? ", then stopped" : "");
}

/* ", mostly in libmpich under H5Fcreate", if one library has that much. */
static const char *keeper_of(const struct result *result, const struct result_metric *metric)
{
    FOR_EACH (cost, result->one_time)
        if (strcmp(cost->metric, metric->name) == 0 && cost->rank == metric->rank.value &&
            cost->retained > metric->retained / 2)
            return pool_printf(", mostly in %s%s%s", site_library_text(cost->library),
                               *cost->entry ? " under " : "", site_function_text(cost->entry));
    return "";
}

const char *sentence_kept(const struct result *result, const struct result_metric *metric)
{
    return pool_printf("%s keeps a one-time %s%s%s", metric->name,
                       sentence_amount(metric->unit, metric->retained),
                       sentence_on_rank(result, metric->rank.value), keeper_of(result, metric));
}

/* What is suppressed takes `rss` with it, and the sentence has said so. */
static const char *flat_sentence(const struct result *result)
{
    const struct result_metric *rss = rss_rising_ungated(result);
    const bool suppressed = result->suppressed.count > 0;
    const bool rises =
        rss && (rss->cause > RSS_MAPPED || (!verdict_passes(rss->verdict) && !suppressed));

    return pool_printf("%s grows in %s%s", rises ? "no gated metric" : "nothing", length_of(result),
                       suppressed ? ", apart from what is suppressed" : "");
}

/* ": 8.1 GB per million". A few seconds of a run say nothing about a day. */
static const char *long_run_of(const struct result *result, const struct result_metric *metric)
{
    const double length = result->options.tick_every > 0 ? result_step_count(result) : INFINITY;
    const bool is_long = length >= SECONDS_PER_HOUR;

    if (strcmp(result_step(result), "second") != 0)
        return pool_printf(": %s per million", sentence_amount(metric->unit, 1e6 * metric->slope));
    if (length < SECONDS_PER_HOUR / 60.0)
        return "";
    return pool_printf(
        ": %s per %s",
        sentence_amount(metric->unit,
                        (is_long ? SECONDS_PER_DAY : SECONDS_PER_HOUR) * metric->slope),
        is_long ? "day" : "hour");
}

const char *sentence_verdict(const struct result *result, const struct result_metric *metric)
{
    const struct result_finding *left_handles = result_left_handles(result, metric->name);
    const char *name = metric->name, *step = result_step(result);
    const char *where = metric->of_node && result->job
                            ? pool_printf(" in the sum of %d processes", result->job->processes)
                            : sentence_in_worker(result, metric->worker, metric->rank.value);

    if (left_handles)
        return blame_handles_sentence(result, left_handles);
    if (metric->verdict == VERDICT_GROWING) {
        return pool_printf("%s %s %s%s%s%s", name, metric->falling ? "falls" : "grows",
                           sentence_rate(result, metric->unit, metric->slope), where,
                           cause_clauses[metric->cause], long_run_of(result, metric));
    }
    if (metric->verdict == VERDICT_INCONCLUSIVE && metric->rose.count > 0)
        return pool_printf("%s%s rose %s from %s to %s: %s", name, where,
                           sentence_rate(result, metric->unit, metric->slope),
                           job_time_text(numbers_at(metric->rose, 0)),
                           job_time_text(numbers_at(metric->rose, 1)), metric->reason);
    if (result->job && verdict_passes(metric->verdict))
        return job_pass_sentence(result);
    if (metric->verdict == VERDICT_INCONCLUSIVE)
        return pool_printf("%s%s cannot be judged from %s: %s", name, where, length_of(result),
                           metric->reason);
    if (metric->within_caches)
        return pool_printf("%s rose%s%s in %s, within the limits of %s", name, rise_of(metric),
                           where, length_of(result), holders_cache_names(result));
    if (metric->within_capacity)
        return pool_printf("%s rose%s%s in %s, which is within --capacity", name, rise_of(metric),
                           where, length_of(result));
    if (metric->verdict == VERDICT_BOUNDED)
        return pool_printf("%s rose%s%s, then stopped at %s %s of %s", name, rise_of(metric), where,
                           step, sentence_number(metric->settled_at.value),
                           sentence_number(result_step_count(result)));
    return flat_sentence(result);
}

const char *sentence_until_then(const struct result *result)
{
    const struct result_metric *deciding = result_deciding_metric(result);

    if (!deciding)
        return "";
    return pool_printf("Measured until then: %s.", sentence_verdict(result, deciding));
}

static const char *growth_detail(const struct result *result, const struct result_metric *metric)
{
    const struct result_finding *creator = result_left_handles(result, metric->name);
    struct texts parts = {0};

    /* The verdict's sentence gave one creator's share, and the interval is that of the whole. */
    if (creator && creator->slope < 0.99 * metric->slope)
        texts_add(&parts, "In all, %s grows %s.", metric->name,
                  sentence_rate(result, metric->unit, metric->slope));
    if (result->job && metric->rose.count > 0)
        texts_add(&parts, "It rose from %s to %s of %s (shape: %s; interval: %s to %s).",
                  job_time_text(numbers_at(metric->rose, 0)),
                  job_time_text(numbers_at(metric->rose, 1)),
                  job_time_text(result_step_count(result)), shape_words[metric->shape],
                  sentence_amount(metric->unit, numbers_at(metric->interval, 0)),
                  sentence_amount(metric->unit, numbers_at(metric->interval, 1)));
    else if (metric->shape != SHAPE_UNSTATED)
        texts_add(&parts, "Still growing after %s (shape: %s; interval: %s to %s).",
                  length_of(result), shape_words[metric->shape],
                  sentence_amount(metric->unit, numbers_at(metric->interval, 0)),
                  sentence_amount(metric->unit, numbers_at(metric->interval, 1)));
    else
        texts_add(&parts, "Still growing after %s.", length_of(result));
    if (metric->offset_slope.known)
        texts_add(
            &parts,
            "The total shows less, since the loop gives back %s of what was set aside for it.",
            sentence_rate(result, metric->unit, metric->offset_slope.value));
    if (result->launches.total > 1)
        texts_add(&parts, "It grows in %.0f of %d launches.", metric->growing_launches.value,
                  result->launches.total);
    if (result_rank_count(result) > 1)
        texts_add(&parts, "It grows on %.0f of %d ranks.", metric->growing_ranks.value,
                  result_rank_count(result));
    return texts_join(parts, " ");
}

static const char *floor_caveat(const struct result *result, const struct result_metric *metric)
{
    if (metric->offset_slope.known)
        return " Some stacks gain that much while others shrink, as when a cache replaces its "
               "first entries; a longer run would tell that from a leak.";
    if (result->options.no_stacks)
        return " With --no-stacks that holds for the total only: memory that is freed can offset "
               "a leak.";
    return "";
}

const char *sentence_detail(const struct result *result, const struct result_metric *metric)
{
    if (metric->verdict == VERDICT_GROWING)
        return growth_detail(result, metric);
    if (metric->verdict == VERDICT_INCONCLUSIVE)
        return pool_printf("To settle it, %s.", metric->advice);
    if (metric->within_capacity)
        return pool_printf("It is still rising, at %s.",
                           sentence_rate(result, metric->unit, metric->slope));
    return pool_printf("Detection floor: steady %s growth above %s would have shown.%s",
                       metric->name, sentence_rate(result, metric->unit, metric->floor.value),
                       floor_caveat(result, metric));
}

const char *sentence_command(const struct result *result)
{
    if (!result || result->command.count == 0)
        return "";

    const struct texts words = texts_from(result->command, 0);
    words.items[0] = basename(words.items[0]);
    return escape_shell_words(words);
}
