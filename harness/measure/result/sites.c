#include "measure/result/sites.h"

#include "analysis/series/surge.h"
#include "measure/result/frames.h"
#include "support/json.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beside a metric's worst rank. Thousands of ranks are judged, but only these are traced. */
enum { MOST_OTHERS_TRACED = 8, MOST_OTHERS_SHOWN = 3 };

static const double DIFFERENT_SLOPE = 0.25, NEGLIGIBLE_SLOPE = 0.001; /* of another rank's */

struct writer {
    json_t *result;
    const struct measure_options *options;
    struct attribution *attribution;

    const struct rank *rank; /* whose stacks these are; NULL for nobody's */
    int64_t onset;           /* of the surge that they were cut to, or 0 */
    struct stack_record stacks;
    bool told_of_fault;
};

static void add_note(struct writer *writer, char *sentence)
{
    json_array_append_new(json_object_get(writer->result, "notes"), json_text(sentence));
    free(sentence);
}

static const char *fault_of(const struct stack_record *stacks)
{
    if (stacks->cut_short)
        return "their record ends early, for want of disk space or descriptors";
    return stacks->overflowed ? "there were too many to keep apart" : NULL;
}

static bool turn_to(struct writer *writer, const struct rank *rank, int64_t onset)
{
    if (writer->rank == rank && writer->onset == onset)
        return true;
    if (writer->rank)
        stack_record_free(&writer->stacks);

    const bool read = attribution_read(writer->attribution, rank, &writer->stacks) == 0;
    const char *fault = read ? fault_of(&writer->stacks) : error_message();
    if (fault && !writer->told_of_fault) {
        add_note(writer, xasprintf("The stacks of rank %d are %s: %s.", rank->number,
                                   read ? "incomplete" : "missing", fault));
        writer->told_of_fault = true;
    }
    if (read && onset > 0)
        surge_cut_stacks(&writer->stacks, onset);
    writer->rank = read ? rank : NULL;
    writer->onset = onset;
    return read;
}

static struct verdict_options how_to_judge(const struct metric *metric)
{
    return metric_verdict_options(metric->series, metric->unit, 0);
}

static struct site_origin origin_of(const struct writer *writer, const struct metric *metric)
{
    return (struct site_origin){&writer->stacks, metric->name, writer->rank->number, NULL};
}

static struct site_list find_sites(struct writer *writer, const struct stack_set *set,
                                   const struct metric *metric, const struct judgement *judgement)
{
    const struct verdict_options how = how_to_judge(metric);

    if (judgement->verdict != VERDICT_GROWING)
        return (struct site_list){0};
    return sites_find(set, judgement->slope, &how, attribution_tracer(writer->attribution, true));
}

static void add_remainder(struct writer *writer, const struct metric *metric, double remainder)
{
    if (fabs(remainder) < 1e-6 * metric->judgement.slope)
        remainder = 0;
    json_array_append_new(json_object_get(writer->result, "site_remainders"),
                          json_pack("{s:s, s:i, s:o}", "metric", metric->name, "rank",
                                    writer->rank->number, "slope", json_measured(remainder)));
}

/* Returns the steepest site that it added, or NULL. */
static const json_t *add_worst_rank(struct writer *writer, const struct metric *metric)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, NULL);
    struct site_list sites = find_sites(writer, &set, metric, &metric->judgement);
    json_t *all = json_object_get(writer->result, "sites");
    const size_t first = json_array_size(all);

    site_json_add_sites(all, &sites, origin_of(writer, metric));
    if (set.count > 0 && metric->judgement.verdict == VERDICT_GROWING)
        add_remainder(writer, metric, sites.remainder);

    struct one_time_cost *costs;
    size_t count =
        one_time_costs_find(&set, &sites, attribution_tracer(writer->attribution, false), &costs);
    site_json_add_costs(json_object_get(writer->result, "one_time"), costs, count,
                        origin_of(writer, metric));
    free(costs);
    sites_free(&sites);
    free(set.stacks);
    return json_array_get(all, first);
}

/* The ranks whose sites for one metric are in the result. */
struct shown {
    double slopes[1 + MOST_OTHERS_SHOWN];
    const json_t *top_sites[1 + MOST_OTHERS_SHOWN];
    size_t count;
};

static bool same_place(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"library", "entry", "caller"};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

/* Whether a rank that is shown has about this slope and, if one is given, this top site. */
static bool is_shown(const struct shown *shown, double slope, const json_t *top_site)
{
    for (size_t i = 0; i < shown->count; i++)
        if (fabs(slope - shown->slopes[i]) <= DIFFERENT_SLOPE * shown->slopes[i] &&
            (!top_site || same_place(top_site, shown->top_sites[i])))
            return true;
    return false;
}

static void add_rank_if_different(struct writer *writer, const struct metric *metric,
                                  json_t *rank_json, struct shown *shown)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, NULL);
    struct site_list sites = find_sites(writer, &set, metric, &metric->judgement);
    json_t *array = json_array();

    site_json_add_sites(array, &sites, origin_of(writer, metric));
    if (sites.count > 0 && !is_shown(shown, metric->judgement.slope, json_array_get(array, 0))) {
        if (!json_object_get(rank_json, "sites"))
            json_object_set_new(rank_json, "sites", json_array());
        json_array_extend(json_object_get(rank_json, "sites"), array);
        add_remainder(writer, metric, sites.remainder);
        shown->slopes[shown->count] = metric->judgement.slope;
        shown->top_sites[shown->count++] = json_array_get(array, 0);
    }
    json_decref(array);
    sites_free(&sites);
    free(set.stacks);
}

/* The first few growing ranks are all traced, and later ones only for a slope not yet seen. */
static void add_other_ranks(struct writer *writer, const struct launch *launch,
                            const struct metric *worst, const json_t *top_site)
{
    struct shown shown = {{worst->judgement.slope}, {top_site}, 1};
    size_t traced = 0;

    for (size_t i = 0; i < launch->rank_count && shown.count < COUNT_OF(shown.slopes); i++) {
        const struct metric *metric = rank_metric(&launch->ranks[i], worst->name);
        if (!metric || metric == worst || metric->judgement.verdict != VERDICT_GROWING ||
            metric->judgement.slope < NEGLIGIBLE_SLOPE * worst->judgement.slope)
            continue;
        if (traced >= MOST_OTHERS_TRACED / 2 && is_shown(&shown, metric->judgement.slope, NULL))
            continue;
        if (traced++ < MOST_OTHERS_TRACED &&
            turn_to(writer, &launch->ranks[i], metric->surge_onset))
            add_rank_if_different(writer, metric,
                                  json_array_get(json_object_get(writer->result, "ranks"), i),
                                  &shown);
    }
}

static void add_suppressed_by(struct writer *writer, const struct metric *metric,
                              const struct suppression *entry)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, entry);

    if (set.count > 0) {
        const struct verdict_options how = how_to_judge(metric);
        const struct judgement judgement = stack_set_judge(&set, &how);
        struct site_list sites = find_sites(writer, &set, metric, &judgement);
        struct site_origin origin = origin_of(writer, metric);

        origin.suppression = entry;
        site_json_add_sites(json_object_get(writer->result, "suppressed"), &sites, origin);
        sites_free(&sites);
    }
    free(set.stacks);
}

/* On the rank where the most is suppressed. */
static void add_suppressed(struct writer *writer, const struct launch *launch, const char *name)
{
    const struct suppressions *suppressions = attribution_suppressions(writer->attribution);
    const struct metric *most = NULL;
    const struct rank *rank = NULL;

    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct metric *metric = rank_metric(&launch->ranks[i], name);
        if (metric && metric->refinement.suppressed &&
            (!most || metric->refinement.suppressed_slope > most->refinement.suppressed_slope)) {
            most = metric;
            rank = &launch->ranks[i];
        }
    }
    if (!most || !turn_to(writer, rank, 0))
        return;
    json_object_set_new(json_object_get(json_object_get(writer->result, "metrics"), name),
                        "suppressed_slope", json_measured(most->refinement.suppressed_slope));
    for (size_t i = 0; i < suppressions->count; i++)
        add_suppressed_by(writer, most, &suppressions->items[i]);
}

static void add_metric(struct writer *writer, const struct measurement *measurement,
                       const char *name)
{
    const struct metric_tally tally = measurement_tally(measurement, name);
    const struct metric *metric = tally.worst->metric;

    if (!turn_to(writer, &tally.launch->ranks[tally.worst->rank_index], metric->surge_onset))
        return;
    if (metric->refinement.sharpened)
        json_object_set_new(json_object_get(json_object_get(writer->result, "metrics"), name),
                            "sharpened", json_true());

    const json_t *top_site = add_worst_rank(writer, metric);
    if (top_site)
        add_other_ranks(writer, measurement_worst_launch(measurement), metric, top_site);
    add_suppressed(writer, tally.launch, name);
}

/* Stable, so that equal slopes keep their metrics' order. */
static void sort_by_slope(json_t *sites)
{
    for (size_t i = 1; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        size_t place = i;
        while (place > 0 && json_number_at(json_array_get(sites, place - 1), "slope") <
                                json_number_at(site, "slope"))
            place--;
        json_array_insert(sites, place, site);
        json_array_remove(sites, i + 1);
    }
}

static void add_allocation_log(struct writer *writer, const struct launch *launch)
{
    struct allocation_log log = allocation_log_start();

    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++)
        if (turn_to(writer, rank, 0))
            allocation_log_add(&log, &writer->stacks, rank->number,
                               attribution_tracer(writer->attribution, true));
    json_object_set_new(writer->result, "allocation_log",
                        allocation_log_finish(&log, writer->options->log_allocs));
}

void result_add_sites(json_t *result, const struct measurement *measurement,
                      const struct measure_options *options)
{
    static const char *const arrays[] = {"sites", "site_remainders", "suppressed", "one_time"};
    struct writer writer = {
        .result = result, .options = options, .attribution = measurement->attribution};
    struct string_list names = measurement_metric_names(measurement);

    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        json_object_set_new(result, arrays[i], json_array());
    for (size_t i = 0; !options->no_stacks && i < names.count; i++)
        add_metric(&writer, measurement, names.items[i]);
    if (options->suppress.count > 0 && attribution_suppressions(writer.attribution)->count == 0)
        add_note(&writer, xstrdup("The suppression files have no entry about leaks."));
    sort_by_slope(json_object_get(result, "sites"));
    sort_by_slope(json_object_get(result, "suppressed"));
    if (options->log_allocs && measurement_worst_launch(measurement)->rank_count > 0)
        add_allocation_log(&writer, measurement_worst_launch(measurement));

    if (writer.rank)
        stack_record_free(&writer.stacks);
    string_list_free(&names);
}
