#include "measure/result/sites.h"

#include "analysis/series/surge.h"
#include "measure/free_lists.h"
#include "measure/result/frames.h"
#include "measure/result/holders.h"
#include "support/map.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beside a metric's worst rank. Thousands of ranks are judged, but only these are traced. */
enum { MOST_OTHERS_TRACED = 8, MOST_OTHERS_SHOWN = 3 };

static const double DIFFERENT_SLOPE = 0.25, NEGLIGIBLE_SLOPE = 0.001; /* of another rank's */

struct writer {
    struct result *result;
    const struct measurement *measurement;
    struct attribution *attribution;

    const struct rank *rank; /* whose stacks these are; NULL for nobody's */
    int64_t onset;           /* of the surge that they were cut to, or 0 */
    struct stack_record stacks;
    bool told_of_fault;
};

static const char *fault_of(const struct stack_record *stacks)
{
    if (stacks->changed_user)
        return "their record ends where the program dropped root; run memslope as the new user";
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
        texts_add(&writer->result->notes, "The stacks of rank %d are %s: %s.", rank->number,
                  read ? "incomplete" : "missing", fault);
        writer->told_of_fault = true;
    }
    if (read && onset > 0)
        surge_cut_stacks(&writer->stacks, onset);
    writer->rank = read ? rank : NULL;
    writer->onset = onset;
    return read;
}

static struct site_origin origin_of(const struct writer *writer, const struct metric *metric)
{
    return (struct site_origin){&writer->stacks, &writer->result->x, metric->name,
                                writer->rank->number, NULL};
}

static struct site_list find_sites(struct writer *writer, const struct stack_set *set,
                                   const struct metric *metric, const struct judgement *judgement)
{
    const struct verdict_options how = metric_options_for_part(metric);

    if (judgement->verdict != VERDICT_GROWING)
        return (struct site_list){0};
    return sites_find(set, judgement->slope, &how, attribution_tracer(writer->attribution, true));
}

/* Stable, so that equal slopes keep their metrics' order. */
static void sort_by_slope(struct result_sites *sites)
{
    for (size_t i = 1; i < sites->count; i++) {
        const struct result_site site = sites->items[i];
        size_t place = i;

        for (; place > 0 && sites->items[place - 1].slope < site.slope; place--)
            sites->items[place] = sites->items[place - 1];
        sites->items[place] = site;
    }
}

static struct traced_growth describe(const struct writer *writer, const struct metric *metric,
                                     const struct site_list *sites)
{
    struct traced_growth growth = {.remainder = axis_rate(&writer->result->x, sites->remainder)};

    frames_add_sites(&growth.sites, sites, origin_of(writer, metric));
    holders_add_to_sites(&growth.sites, sites, writer->attribution, writer->rank);
    return growth;
}

/* It may turn the writer to another launch's rank. */
static void see_past_free_lists(struct writer *writer, struct traced_growth *growth)
{
    const struct rank *rank =
        free_lists_mark(growth) ? free_lists_rank(writer->measurement, writer->rank) : NULL;

    if (!rank)
        return;

    const struct metric *heap = rank_metric(rank, growth->sites.items[0].metric);
    if (turn_to(writer, rank, heap->surge_onset)) {
        struct stack_set set =
            attribution_stacks(writer->attribution, &writer->stacks, heap->name, NULL);
        struct site_list sites = find_sites(writer, &set, heap, &heap->judgement);

        free_lists_replace(growth, describe(writer, heap, &sites));
        sort_by_slope(&growth->sites);
        sites_free(&sites);
        free(set.stacks);
    }
}

static void add_remainder(struct result *result, const struct metric *metric, int rank,
                          double remainder)
{
    if (fabs(remainder) < 1e-6 * axis_rate(&result->x, metric->judgement.slope))
        remainder = 0;
    *LIST_PUSH(result->site_remainders) = (struct result_remainder){metric->name, rank, remainder};
}

static void add_costs(struct writer *writer, const struct metric *metric,
                      const struct stack_set *set, const struct site_list *sites)
{
    struct one_time_cost *costs;
    const size_t count =
        one_time_costs_find(set, sites, attribution_tracer(writer->attribution, false), &costs);

    for (const struct one_time_cost *cost = costs; cost < costs + count; cost++)
        *LIST_PUSH(writer->result->one_time) = (struct result_one_time_cost){
            .metric = metric->name,
            .rank = writer->rank->number,
            .library = cost->library,
            .before_loop = (double)cost->before,
            .retained = (double)cost->retained,
            .entry = cost->entry_retained * 2 > cost->retained ? cost->entry : NULL,
        };
    free(costs);
}

/* Returns the steepest site that it added, or NULL. */
static const struct result_site *add_worst_rank(struct writer *writer, const struct metric *metric)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, NULL);
    struct site_list sites = find_sites(writer, &set, metric, &metric->judgement);
    struct traced_growth growth = describe(writer, metric, &sites);
    const int rank = writer->rank->number;

    if (!writer->result->options.is_job)
        add_costs(writer, metric, &set, &sites);
    see_past_free_lists(writer, &growth);
    FOR_EACH (site, growth.sites)
        *LIST_PUSH(writer->result->sites) = *site;
    if (set.count > 0 && metric->judgement.verdict == VERDICT_GROWING)
        add_remainder(writer->result, metric, rank, growth.remainder);
    sites_free(&sites);
    free(set.stacks);
    return growth.sites.count > 0 ? growth.sites.items : NULL;
}

/* The ranks whose sites for one metric are in the result. */
struct shown {
    double slopes[1 + MOST_OTHERS_SHOWN];
    const struct result_site *top_sites[1 + MOST_OTHERS_SHOWN];
    size_t count;
};

static bool same_place(const struct result_site *a, const struct result_site *b)
{
    return strcmp(a->library, b->library) == 0 && strcmp(a->entry, b->entry) == 0 &&
           frames_are_equal(a->caller, b->caller);
}

/* Whether a rank that is shown has about this slope and, if one is given, this top site. */
static bool is_shown(const struct shown *shown, double slope, const struct result_site *top_site)
{
    for (size_t i = 0; i < shown->count; i++)
        if (fabs(slope - shown->slopes[i]) <= DIFFERENT_SLOPE * shown->slopes[i] &&
            (!top_site || same_place(top_site, shown->top_sites[i])))
            return true;
    return false;
}

static void add_rank_if_different(struct writer *writer, const struct metric *metric,
                                  struct result_rank *rank, struct shown *shown)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, NULL);
    struct site_list sites = find_sites(writer, &set, metric, &metric->judgement);
    struct traced_growth growth = describe(writer, metric, &sites);

    see_past_free_lists(writer, &growth);

    const struct result_sites own = growth.sites;
    if (own.count > 0 && !is_shown(shown, metric->judgement.slope, own.items)) {
        FOR_EACH (site, own)
            *LIST_PUSH(rank->sites) = *site;
        add_remainder(writer->result, metric, rank->rank, growth.remainder);
        shown->slopes[shown->count] = metric->judgement.slope;
        shown->top_sites[shown->count++] = own.items;
    }
    sites_free(&sites);
    free(set.stacks);
}

/* The first few growing ranks are all traced, and later ones only for a slope not yet seen. */
static void add_other_ranks(struct writer *writer, const struct launch *launch,
                            const struct metric *worst, const struct result_site *top_site)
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
            add_rank_if_different(writer, metric, &writer->result->ranks.items[i], &shown);
    }
}

static void add_suppressed_by(struct writer *writer, const struct metric *metric,
                              const struct suppression *entry)
{
    struct stack_set set =
        attribution_stacks(writer->attribution, &writer->stacks, metric->name, entry);

    if (set.count > 0) {
        const struct verdict_options how = metric_options_for_part(metric);
        const struct judgement judgement = stack_set_judge(&set, &how);
        struct site_list sites = find_sites(writer, &set, metric, &judgement);
        struct site_origin origin = origin_of(writer, metric);

        origin.suppression = entry;
        frames_add_sites(&writer->result->suppressed, &sites, origin);
        holders_add_to_sites(&writer->result->suppressed, &sites, writer->attribution,
                             writer->rank);
        sites_free(&sites);
    }
    free(set.stacks);
}

/* On the rank where the most is suppressed. */
static void add_suppressed(struct writer *writer, const struct launch *launch,
                           struct result_metric *into)
{
    const struct suppressions *suppressions = attribution_suppressions(writer->attribution);
    const struct metric *most = NULL;
    const struct rank *rank = NULL;

    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct metric *metric = rank_metric(&launch->ranks[i], into->name);
        if (metric && metric->refinement.suppressed &&
            (!most || metric->refinement.suppressed_slope > most->refinement.suppressed_slope)) {
            most = metric;
            rank = &launch->ranks[i];
        }
    }
    if (!most || !turn_to(writer, rank, 0))
        return;
    into->suppressed_slope =
        known(axis_rate(&writer->result->x, most->refinement.suppressed_slope));
    for (size_t i = 0; i < suppressions->count; i++)
        add_suppressed_by(writer, most, &suppressions->items[i]);
}

static void add_metric(struct writer *writer, const struct measurement *measurement,
                       struct result_metric *into)
{
    const struct metric_tally tally = measurement_tally(measurement, into->name);
    const struct metric *metric = tally.worst->metric;

    if (!turn_to(writer, &tally.launch->ranks[tally.worst->rank_index], metric->surge_onset))
        return;
    into->sharpened = metric->refinement.sharpened;

    const struct result_site *top_site = add_worst_rank(writer, metric);
    if (top_site)
        add_other_ranks(writer, measurement_worst_launch(measurement), metric, top_site);
    add_suppressed(writer, tally.launch, into);
}

static void add_allocation_log(struct writer *writer, const struct launch *launch)
{
    struct result_allocation_log *log = pool_alloc(sizeof *log);
    struct map listed = {0};

    log->least_size = (double)writer->result->options.log_allocs;
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count; rank++)
        if (turn_to(writer, rank, 0))
            frames_log_allocations(log, &listed, &writer->stacks, rank->number,
                                   attribution_tracer(writer->attribution, true));
    writer->result->allocation_log = log;
    map_free(&listed, NULL);
}

void result_add_sites(struct result *result, const struct measurement *measurement)
{
    const struct measure_options *options = &result->options;
    struct writer writer = {
        .result = result, .measurement = measurement, .attribution = measurement->attribution};

    if (!options->no_stacks)
        FOR_EACH (metric, result->metrics)
            add_metric(&writer, measurement, metric);
    if (options->suppress.count > 0 && attribution_suppressions(writer.attribution)->count == 0)
        texts_add(&result->notes, "The suppression files have no entry about leaks.");
    sort_by_slope(&result->sites);
    sort_by_slope(&result->suppressed);
    if (options->log_allocs && result->ranks.count > 0)
        add_allocation_log(&writer, measurement_worst_launch(measurement));
    if (writer.rank)
        stack_record_free(&writer.stacks);
}
