#include "measure/free_lists.h"

#include "analysis/keepers.h"
#include "launch/process.h"
#include "model/libraries.h"
#include "support/units.h"

#include <math.h>
#include <stdlib.h>

enum { SHORTENING = 4, FEWEST_SHORTENED = 512 };

static const double SIMILAR_SLOPE = 0.2, LEAST_SHARE = 0.05;
static const double STEEPEST_OF_SMALL_OBJECTS = 4000; /* bytes; a list holds 80 or so */
static const double AFFORDABLE_SECONDS = 30;          /* or --budget, if that is more */
static const double SLOWDOWN = 4, SPARE_SECONDS = 5;  /* what the loop is allowed */

static bool has_free_lists(const char *module)
{
    const struct library_spec *library = module ? library_of_module(module, NULL) : NULL;

    return library && library->probe.has_free_lists && !library->is_binding;
}

/* Python's lists are of small objects, and any line or package can take from them. */
static bool is_worth_a_launch(const struct site *site, double total_slope)
{
    const struct blame *blame = &site->blame;
    const bool is_pythons = blame->is_in_binding || (blame->chain_length == 0 && blame->caller &&
                                                     blame->caller->kind == FRAME_SCRIPT);

    return has_free_lists(blame->library) ||
           (is_pythons && site->slope < STEEPEST_OF_SMALL_OBJECTS &&
            site->slope >= LEAST_SHARE * total_slope);
}

static bool is_in_python(const struct result_site *site)
{
    return site_is_in_program(site) ? *site->caller->language : keepers_is_in_package(site);
}

static bool can_turn_off(const struct rank *rank)
{
    bool any = false;

    FOR_EACH (probe, rank->probes) {
        const struct library_spec *library = library_named(probe->name);
        if (library && library->probe.has_free_lists && probe->reason_off && !library->is_binding)
            return false;
        any |= library && library->probe.has_free_lists && !probe->reason_off;
    }
    return any;
}

static const struct metric *growing_heap(const struct rank *rank)
{
    const struct metric *heap = rank_metric(rank, builtin_metric_name(METRIC_HEAP));

    return heap && heap->judgement.verdict == VERDICT_GROWING ? heap : NULL;
}

static bool grows_through_free_lists(struct attribution *attribution, const struct rank *rank)
{
    const struct metric *heap = growing_heap(rank);
    struct stack_record stacks;
    bool found = false;

    if (!heap || !can_turn_off(rank) || attribution_read(attribution, rank, &stacks) != 0)
        return false;

    const struct verdict_options how = metric_options_for_part(heap);
    struct stack_set set = attribution_stacks(attribution, &stacks, heap->name, NULL);
    struct site_list sites =
        sites_find(&set, heap->judgement.slope, &how, attribution_tracer(attribution, true));
    for (size_t i = 0; i < sites.count; i++)
        found |= is_worth_a_launch(&sites.items[i], heap->judgement.slope);
    sites_free(&sites);
    free(set.stacks);
    stack_record_free(&stacks);
    return found;
}

/* A straight line has the same causes all along, and the search may have followed it far. */
static int64_t count_for(const struct metric_tally *heap, const struct measure_options *options)
{
    const int64_t count = launch_count_to_repeat(heap->launch);
    const bool is_straight = heap->worst->metric->judgement.shape == SHAPE_LINEAR;

    if (options->iterations || !is_straight || heap->launch->count_use != COUNT_TAKEN)
        return count;
    return count / SHORTENING >= FEWEST_SHORTENED ? count / SHORTENING : count;
}

void free_lists_launch(struct measurement *measurement, const struct measure_options *options,
                       const struct launcher *launcher)
{
    const struct metric_tally heap =
        measurement_tally(measurement, builtin_metric_name(METRIC_HEAP));
    const struct launch *launch = heap.launch;

    launch_free(measurement->without_free_lists);
    measurement->without_free_lists = NULL;
    /* What is measured by the clock is a whole application, which is run only once. */
    if (!launch || options->no_stacks || options->no_handles || options->tick_every > 0 ||
        process_interrupt() || measurement_outcome(measurement) != LAUNCH_MEASURED ||
        launch->seconds > fmax(AFFORDABLE_SECONDS, options_budget(options)) ||
        !grows_through_free_lists(measurement->attribution, &launch->ranks[heap.worst->rank_index]))
        return;

    const struct launch_plan plan = {.iterations = count_for(&heap, options),
                                     .max_growth = launch->max_growth,
                                     .max_loop_seconds = SLOWDOWN * launch->seconds + SPARE_SECONDS,
                                     .limits_need_count = !launch->stop,
                                     .without_free_lists = true};
    if (options->announce)
        options->announce(plan.iterations, 0);
    measurement->without_free_lists =
        launch_run(options, launcher, &plan, measurement->attribution);
}

/* A worker has its parent's number, and another process id in each launch. */
static bool is_counterpart(const struct rank *a, const struct rank *b)
{
    return a->number == b->number && !a->worker_of == !b->worker_of &&
           strcmp(a->program, b->program) == 0;
}

const struct rank *free_lists_rank(const struct measurement *measurement, const struct rank *rank)
{
    const struct launch *launch = measurement->without_free_lists;

    for (size_t i = 0; launch && launch->outcome == LAUNCH_MEASURED && i < launch->rank_count; i++)
        if (is_counterpart(&launch->ranks[i], rank) && can_turn_off(&launch->ranks[i]) &&
            growing_heap(&launch->ranks[i]))
            return &launch->ranks[i];
    return NULL;
}

bool free_lists_mark(struct traced_growth *growth)
{
    bool any = false;

    FOR_EACH (site, growth->sites) {
        if (strcmp(site->metric, builtin_metric_name(METRIC_HEAP)) == 0 &&
            (has_free_lists(site->library) || is_in_python(site))) {
            site->free_lists = FREE_LISTS_ON;
            any = true;
        }
    }
    return any;
}

struct amounts {
    double slope, retained;
};

static struct amounts marked_sum(const struct traced_growth *growth)
{
    struct amounts sum = {0};

    FOR_EACH (site, growth->sites) {
        if (site->free_lists == FREE_LISTS_ON) {
            sum.slope += site->slope;
            sum.retained += site->retained;
        }
    }
    return sum;
}

static void scale(struct result_site *site, struct amounts from, struct amounts to)
{
    const double steeper = to.slope / from.slope;
    const double larger = from.retained > 0 ? to.retained / from.retained : 1;

    site->slope = round_measured(site->slope * steeper);
    FOR_EACH (stack, site->stacks)
        stack->slope = round_measured(stack->slope * steeper);
    site->lost.value = round_measured(site->lost.value * steeper);
    site->retained = round(site->retained * larger);
    site->retained_at_exit.value = round(site->retained_at_exit.value * larger);
}

void free_lists_replace(struct traced_growth *growth, struct traced_growth without)
{
    if (!free_lists_mark(&without))
        return;

    const struct amounts found = marked_sum(&without);
    struct amounts wanted = marked_sum(growth);
    struct result_sites sites = {0};

    /* Blocks that move between calls through the lists also leave a remainder. */
    wanted.slope += growth->remainder - without.remainder;
    if (found.slope <= 0 || fabs(found.slope - wanted.slope) > SIMILAR_SLOPE * wanted.slope)
        return;
    FOR_EACH (site, growth->sites)
        if (site->free_lists != FREE_LISTS_ON)
            *LIST_PUSH(sites) = *site;
    FOR_EACH (site, without.sites) {
        if (site->free_lists == FREE_LISTS_ON) {
            site->free_lists = FREE_LISTS_OFF;
            scale(site, found, wanted);
            *LIST_PUSH(sites) = *site;
        }
    }
    *growth = (struct traced_growth){sites, without.remainder};
}
