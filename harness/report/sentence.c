#include "report/sentence.h"

#include "report/blame_sentence.h"
#include "report/query.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

struct formatted sentence_amount(const json_t *metric, double value)
{
    if (json_text_is(metric, "unit", "bytes"))
        return format_bytes(value);

    /* A logged column keeps its own unit, but nobody reads "288,281,600 kB" at a glance. */
    const char *unit = json_text_at(metric, "unit");
    if (*unit && size_suffix_scale(unit) > 0 && fabs(value) >= 10000)
        return format_bytes(value * size_suffix_scale(unit));

    struct formatted amount = format_number(value);
    size_t length = strlen(amount.text);
    if (json_object_get(metric, "unit") && !json_text_is(metric, "unit", "count"))
        snprintf(amount.text + length, sizeof amount.text - length, " %s",
                 json_text_at(metric, "unit"));
    return amount;
}

const char *sentence_step(const json_t *result)
{
    const json_t *x = json_object_get(result, "x");
    return x ? json_text_at(x, "unit") : "iteration";
}

double sentence_step_count(const json_t *result)
{
    const json_t *length = json_object_get(json_object_get(result, "x"), "length");
    return length ? json_number_value(length) : json_number_at(result, "iterations");
}

static struct formatted amount_at(const json_t *metric, const char *key)
{
    return sentence_amount(metric, json_number_at(metric, key));
}

static int severity(const json_t *metric)
{
    static const char *const verdicts[] = {"flat", "bounded", "inconclusive", "growing"};

    for (int i = 0; i < (int)COUNT_OF(verdicts); i++)
        if (json_text_is(metric, "verdict", verdicts[i]))
            return i;
    return 0;
}

/* A count that grows, such as threads, is usually why the bytes do. */
static bool is_more_telling(const json_t *metric, const json_t *than)
{
    if (severity(metric) != severity(than))
        return severity(metric) > severity(than);
    if (!json_text_is(metric, "unit", json_text_at(than, "unit")))
        return json_text_is(metric, "verdict", "growing") && json_text_is(metric, "unit", "count");
    if (json_text_is(metric, "verdict", "bounded"))
        return json_number_at(metric, "retained") > json_number_at(than, "retained");
    return json_text_is(metric, "verdict", "growing") &&
           json_number_at(metric, "slope") > json_number_at(than, "slope");
}

const char *sentence_deciding_metric(const json_t *result)
{
    const json_t *left_handles = blame_for_handles(result, NULL);
    const char *deciding = NULL, *name;
    json_t *metric;

    if (left_handles)
        return json_text_at(left_handles, "metric");
    /* The heap wins a tie, in whatever order a file has its keys. */
    if (json_true_at(query_metric(result, "heap"), "gated"))
        deciding = "heap";
    json_object_foreach (json_object_get(result, "metrics"), name, metric)
        if (!json_is_false(json_object_get(metric, "gated")) &&
            (!deciding || is_more_telling(metric, query_metric(result, deciding))))
            deciding = name;
    return deciding;
}

/* " on rank 3", where there is more than one. */
static struct formatted place(const json_t *result, const json_t *metric)
{
    struct formatted where = {""};

    if (query_rank_count(result) > 1)
        snprintf(where.text, sizeof where.text, " on rank %.0f", json_number_at(metric, "rank"));
    return where;
}

static struct formatted length_of(const json_t *result)
{
    struct formatted length;
    double count = sentence_step_count(result);

    snprintf(length.text, sizeof length.text, "%.30s %.14s%s", format_number(count).text,
             sentence_step(result), count == 1 ? "" : "s");
    return length;
}

/* " by 8 kB". A metric that fell before it rose can end at or below its start. */
static struct formatted rise_of(const json_t *metric)
{
    struct formatted rise = {""};

    if (json_number_at(metric, "retained") > 0)
        snprintf(rise.text, sizeof rise.text, " by %.43s", amount_at(metric, "retained").text);
    return rise;
}

char *sentence_verdict(const json_t *result, const char *name)
{
    const json_t *metric = query_metric(result, name);
    const char *step = sentence_step(result);
    struct formatted where = place(result, metric);

    if (blame_for_handles(result, name))
        return blame_handles_sentence(result, blame_for_handles(result, name));
    if (json_text_is(metric, "verdict", "growing")) {
        bool timed = strcmp(step, "second") == 0;
        double many = (timed ? 86400 : 1e6) * json_number_at(metric, "slope");
        return xasprintf("%s grows %s per %s%s: %s per %s", name, amount_at(metric, "slope").text,
                         step, where.text, sentence_amount(metric, many).text,
                         timed ? "day" : "million");
    }
    if (json_text_is(metric, "verdict", "inconclusive"))
        return xasprintf("%s%s cannot be judged from %s: %s", name, where.text,
                         length_of(result).text, json_text_at(metric, "reason"));
    if (json_true_at(metric, "within_capacity"))
        return xasprintf("%s rose%s%s in %s, which is within --capacity", name,
                         rise_of(metric).text, where.text, length_of(result).text);
    if (json_text_is(metric, "verdict", "bounded"))
        return xasprintf("%s rose%s%s, then stopped at %s %s of %s", name, rise_of(metric).text,
                         where.text, step, format_number(json_number_at(metric, "settled_at")).text,
                         format_number(sentence_step_count(result)).text);
    return xasprintf("nothing grows in %s%s", length_of(result).text,
                     json_array_size(json_object_get(result, "suppressed"))
                         ? ", apart from what is suppressed"
                         : "");
}

char *sentence_until_then(const json_t *result)
{
    const char *deciding = sentence_deciding_metric(result);

    if (!deciding)
        return xstrdup("");

    char *verdict = sentence_verdict(result, deciding);
    char *sentence = xasprintf("Measured until then: %s.", verdict);
    free(verdict);
    return sentence;
}

static char *growth_detail(const json_t *result, const char *name)
{
    const json_t *metric = query_metric(result, name), *creator = blame_for_handles(result, name);
    const json_t *interval = json_object_get(metric, "interval");
    double launches = json_number_at(json_object_get(result, "launches"), "total");
    double ranks = query_rank_count(result);
    struct formatted low = sentence_amount(metric, json_number_value(json_array_get(interval, 0)));
    struct formatted high = sentence_amount(metric, json_number_value(json_array_get(interval, 1)));
    const char *shape = json_text_at(metric, "shape");
    struct string_list parts = {0};

    /* The verdict's sentence gave one creator's share, and the interval is that of the whole. */
    if (creator && json_number_at(creator, "slope") < 0.99 * json_number_at(metric, "slope"))
        string_list_take(&parts, xasprintf("In all, %s grows %s per %s.", name,
                                           amount_at(metric, "slope").text, sentence_step(result)));
    if (*shape)
        string_list_take(&parts,
                         xasprintf("Still growing after %s (shape: %s; interval: %s to %s).",
                                   length_of(result).text, shape, low.text, high.text));
    else
        string_list_take(&parts, xasprintf("Still growing after %s.", length_of(result).text));
    if (launches > 1)
        string_list_take(&parts, xasprintf("It grows in %.0f of %.0f launches.",
                                           json_number_at(metric, "growing_launches"), launches));
    if (ranks > 1)
        string_list_take(&parts, xasprintf("It grows on %.0f of %.0f ranks.",
                                           json_number_at(metric, "growing_ranks"), ranks));

    char *detail = string_list_join(&parts, " ");
    string_list_free(&parts);
    return detail;
}

char *sentence_detail(const json_t *result, const char *name)
{
    const json_t *metric = query_metric(result, name);

    if (json_text_is(metric, "verdict", "growing"))
        return growth_detail(result, name);
    if (json_text_is(metric, "verdict", "inconclusive"))
        return xasprintf("To settle it, %s.", json_text_at(metric, "advice"));
    if (json_true_at(metric, "within_capacity"))
        return xasprintf("It is still rising, at %s per %s.", amount_at(metric, "slope").text,
                         sentence_step(result));
    return xasprintf("Detection floor: steady %s growth above %s per %s would have shown.", name,
                     amount_at(metric, "floor").text, sentence_step(result));
}
