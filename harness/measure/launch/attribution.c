#include "measure/launch/attribution.h"

#include "analysis/sites/drains.h"
#include "measure/launch/looks.h"
#include "measure/provenance/packages.h"
#include "support/map.h"
#include "support/memory.h"
#include "symbols/symbols.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct suppression_match {
    const struct suppression *entry;
};

/* What a stack that shrinks began with, in the first launch that showed it. */
struct stock {
    double iterations, level;
};

struct attribution {
    const char *paths; /* of the suppression files, a line each */
    struct suppressions suppressions;
    struct symbols *symbols;
    struct map matches; /* by stack: ranks mostly have the same ones */
    struct map stocks;  /* by rank and stack */
};

int attribution_prepare(struct attribution **attribution, const struct measure_options *options)
{
    if (options->no_stacks && options->suppress.count > 0)
        return error_set("suppressions are matched against stacks, so %s cannot be used with "
                         "--no-stacks",
                         options->suppress.items[0]);

    const char *paths = texts_join(options->suppress, "\n");
    if (*attribution && strcmp((*attribution)->paths, paths) == 0)
        return 0;

    struct attribution *fresh = xcalloc(1, sizeof *fresh);
    fresh->paths = paths;
    fresh->symbols = symbols_new(options->debuginfod);
    for (size_t i = 0; i < options->suppress.count; i++) {
        if (suppressions_load(&fresh->suppressions, options->suppress.items[i]) != 0) {
            attribution_free(fresh);
            return -1;
        }
    }
    attribution_free(*attribution);
    *attribution = fresh;
    return 0;
}

void attribution_free(struct attribution *attribution)
{
    if (!attribution)
        return;
    map_free(&attribution->matches, free);
    map_free(&attribution->stocks, free);
    symbols_free(attribution->symbols);
    suppressions_free(&attribution->suppressions);
    free(attribution);
}

static void leave_out(struct stack_record *stacks, const size_t *indices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (indices[i] < stacks->stack_count)
            stacks->stacks[indices[i]].is_left_out = true;
}

int attribution_read(struct attribution *attribution, const struct rank *rank,
                     struct stack_record *stacks)
{
    char *path = xasprintf("%s%s", rank->record_path, STACK_RECORD_SUFFIX);
    int status = stack_record_read(path, stacks);

    if (status == 0 && rank->stacks_end < rank->iterations)
        stack_record_cut(stacks, rank->stacks_end);
    if (status == 0 && rank->gaps & GAP_STACK_RECORD)
        stacks->cut_short = true;
    if (status == 0 && rank->gaps & GAP_OTHER_USER)
        stacks->changed_user = true;
    if (status == 0) {
        leave_out(stacks, rank->looks.cached, rank->looks.cached_count);
        leave_out(stacks, rank->drains, rank->drain_count);
        symbols_select(attribution->symbols, stacks);
    }
    free(path);
    return status;
}

struct symbols *attribution_symbols(const struct attribution *attribution)
{
    return attribution->symbols;
}

const struct suppressions *attribution_suppressions(const struct attribution *attribution)
{
    return &attribution->suppressions;
}

static const struct suppression *suppression_of(struct attribution *attribution,
                                                const struct stack *stack)
{
    /* A stack that stays level adds nothing to a verdict, and is not worth its symbols. */
    if (attribution->suppressions.count == 0 || stack->change_count == 0)
        return NULL;

    const bool on_heap = strcmp(stack->metric, "heap") == 0;
    const uint64_t key = map_mix(symbols_stack_key(attribution->symbols, stack), on_heap);
    struct suppression_match *match = map_get(&attribution->matches, key);
    if (!match) {
        struct trace trace = symbols_trace(attribution->symbols, stack, TRACE_ALL);
        match = xmalloc(sizeof *match);
        match->entry = suppressions_match(&attribution->suppressions, &trace, on_heap);
        map_put(&attribution->matches, key, match);
        free(trace.frames);
    }
    return match->entry;
}

struct stack_set attribution_stacks(struct attribution *attribution,
                                    const struct stack_record *stacks, const char *metric,
                                    const struct suppression *entry)
{
    struct stack_set set = stack_set_of_metric(stacks, metric);
    size_t kept = 0;

    for (size_t i = 0; i < set.count; i++)
        if (!set.stacks[i]->is_left_out && suppression_of(attribution, set.stacks[i]) == entry)
            set.stacks[kept++] = set.stacks[i];
    set.count = kept;
    return set;
}

static double growth_of(const struct stack_set *set, const struct metric *metric)
{
    const struct verdict_options how = metric_options_for_part(metric);
    const struct judgement judgement = stack_set_judge(set, &how);
    return judgement_growth(&judgement);
}

/* The rest can rise in a total that is level, by taking over what suppressed stacks give up. */
static bool pass_stands(const struct judgement *total, const struct judgement *rest)
{
    if (!verdict_passes(total->verdict) || verdict_passes(rest->verdict))
        return false;
    return rest->verdict == VERDICT_INCONCLUSIVE || total->floor < rest->slope;
}

struct traced_rank {
    struct attribution *attribution;
    struct rank *rank;
    const struct stack_record *stacks;
    struct look_record looks;
    bool by_clock;
};

static double held_bytes(void *context, const struct stack *stack)
{
    const struct traced_rank *traced = context;
    const struct look_entries entries =
        look_entries_of(&traced->looks.later, traced->stacks, stack);
    double held = 0;

    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind == LOOK_ENTRY_HELD)
            held += (double)entries.items[i].amount.bytes;
    return held;
}

static bool follows_count(void *context, const struct stack *stack)
{
    const struct traced_rank *traced = context;
    struct attribution *attribution = traced->attribution;
    const uint64_t key =
        map_mix(map_mix_text(symbols_stack_key(attribution->symbols, stack), stack->metric),
                (uint64_t)traced->rank->number);
    const struct stock now = {(double)traced->rank->iterations,
                              fmax((double)stack->before, (double)stack->changes[0].level)};
    struct stock *first = map_get(&attribution->stocks, key);

    if (!first) {
        first = xmalloc(sizeof *first);
        *first = now;
        map_put(&attribution->stocks, key, first);
    }
    const double factor = now.iterations / first->iterations;
    return factor >= 2 && now.level > sqrt(factor) * first->level;
}

static void look_behind_drains(struct traced_rank *traced, const struct stack_set *set,
                               struct metric *metric, const struct sketch *series)
{
    const struct drain_clues clues = {traced->by_clock, follows_count, held_bytes, traced};
    const struct verdict_options *how = &metric->how;
    const bool surveyed = metric_is_surveyed(metric);
    const struct stack_set drains = drains_find(set, &clues);
    struct rank *rank = traced->rank;

    if (drains_discount(&drains, set, surveyed ? series : NULL, how, &metric->judgement)) {
        metric->refinement.sharpened = true;
        metric->refinement.offset_slope = -stack_set_movement(&drains, WARM_UP).slope;
        /* In a job, one stage's drain is an earlier one's growth. */
        for (size_t i = 0; !traced->by_clock && i < drains.count; i++)
            *ARRAY_PUSH(rank->drains, rank->drain_count) =
                (size_t)(drains.stacks[i] - set->record->stacks);
    } else if (!surveyed || stack_set_movement(set, WARM_UP).net <= 0) {
        metric->refinement.offset_slope = drains_raise_floor(set, how, &metric->judgement);
    }
    free(drains.stacks);
}

static void refine_metric(struct traced_rank *traced, struct metric *metric, struct sketch *series)
{
    struct attribution *attribution = traced->attribution;
    const struct stack_record *stacks = traced->stacks;
    const struct verdict_options *how = &metric->how;
    struct stack_set judged = {.record = stacks}, suppressed = {.record = stacks};

    for (size_t i = 0; i < stacks->stack_count; i++) {
        const struct stack *stack = &stacks->stacks[i];
        if (strcmp(stack->metric, metric->name) == 0)
            stack_set_add(suppression_of(attribution, stack) ? &suppressed : &judged, stack);
    }

    if (suppressed.count > 0) {
        struct sketch rest = *series;
        if (metric_is_surveyed(metric))
            stack_set_subtract(&suppressed, &rest);
        else
            stack_set_sketch(&judged, &rest);
        const struct judgement judgement = verdict_judge(&rest, how);

        metric->refinement.suppressed = true;
        metric->refinement.suppressed_slope = growth_of(&suppressed, metric);
        if (!pass_stands(&metric->judgement, &judgement)) {
            metric->judgement = judgement;
            *series = rest;
        }
    }
    /* Some mappings are made or removed unseen, so only the kernel can say that they grow. */
    if (judged.count > 0 && !metric_is_surveyed(metric))
        metric->refinement.sharpened = stack_set_sharpen(&judged, series, how, &metric->judgement);
    if (judged.count > 0)
        look_behind_drains(traced, &judged, metric, series);
    free(judged.stacks);
    free(suppressed.stacks);
}

void attribution_refine(struct attribution *attribution, struct rank *rank, struct record *record,
                        const struct measure_options *options, struct result_libraries *libraries)
{
    struct stack_record stacks;

    if (options->no_stacks || attribution_read(attribution, rank, &stacks) != 0)
        return;

    struct traced_rank traced = {attribution, rank, &stacks, looks_read(rank),
                                 options->tick_every > 0};

    /* A record that ends early would hide whatever came after. */
    for (size_t i = 0; !stacks.cut_short && i < rank->metric_count; i++) {
        struct metric *metric = &rank->metrics[i];

        if (!series_is_advisory(metric->series))
            refine_metric(&traced, metric, &record->series[metric->series].sketch);
    }
    packages_add_used(libraries, attribution->symbols, rank_verdict(rank) == VERDICT_GROWING);
    look_record_free(&traced.looks);
    stack_record_free(&stacks);
}

static struct trace trace_lines(void *symbols, const struct stack *stack)
{
    return symbols_trace(symbols, stack, TRACE_LINES);
}

/* Most stacks that hold memory were made before the loop, and only their library is told. */
static struct trace trace_cheaply(void *symbols, const struct stack *stack)
{
    return symbols_trace(symbols, stack,
                         stack->last > stack->before ? TRACE_FUNCTIONS : TRACE_MODULES);
}

struct tracer attribution_tracer(struct attribution *attribution, bool with_lines)
{
    return (struct tracer){with_lines ? trace_lines : trace_cheaply, attribution->symbols};
}
