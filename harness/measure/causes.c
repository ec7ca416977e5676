#include "measure/causes.h"

#include "analysis/series/surge.h"
#include "measure/free_lists.h"
#include "support/map.h"
#include "symbols/names.h"

#include <stdlib.h>

/* A rise that is too uneven to call growth is a cause only if it is this much of its metric's. */
static const double LEAST_UNEVEN_SHARE = 0.02;

/* One rank's stacks with the same cause. */
struct group {
    struct cause cause;
    struct stack_set stacks;
    double steepest; /* of the stack that gave the cause its place */
};

static const char *function_of(const struct frame *frame)
{
    return frame && frame->function
               ? pool_keep(text_printable(pool_keep(name_brief(frame->function))))
               : "";
}

/* A program that allocates through one helper would otherwise have one cause for every leak. */
static const struct frame *past_helpers(const struct trace *trace, const struct frame *caller)
{
    bool is_outer = false;

    for (size_t i = 0; i < trace->count && name_is_like_allocator(function_of(caller)); i++) {
        const struct frame *frame = trace->frames[i];
        if (is_outer && frame->module == caller->module && frame->function &&
            !frame_is_plumbing(frame))
            caller = frame;
        is_outer |= frame == caller;
    }
    return caller;
}

static struct cause cause_of(const struct trace *trace, const char *metric)
{
    const struct blame blame = blame_trace(trace);
    const struct frame *caller = past_helpers(trace, blame.caller);
    struct cause cause = {pool_printf("%s", metric), "", "", "", .place = ""};

    if (caller && caller->file)
        cause.place = pool_printf("%s:%d", basename(caller->file), caller->line);
    if (blame.chain_length == 0 && caller) {
        cause.function = function_of(caller);
    } else if (blame.library) {
        cause.library = pool_keep(text_printable(cause_library_name(blame.library)));
        /* Where a library's own thread starts is no call of the program's, and may be renamed. */
        cause.entry = function_of(caller ? blame.entry : NULL);
    }
    return cause;
}

static uint64_t key_of(const struct cause *cause)
{
    const uint64_t key = map_mix_text(map_mix_text(0, cause->metric), cause->library);

    return map_mix_text(map_mix_text(key, cause->entry), cause->function);
}

struct groups {
    LIST_OF(struct group *);
};

static struct groups group_stacks(const struct stack_set *set, const char *metric,
                                  struct tracer tracer)
{
    struct groups groups = {0};
    struct map by_key = {0};

    for (size_t i = 0; i < set->count; i++) {
        const struct stack *stack = set->stacks[i];
        const struct movement movement = stack_movement(set->record, stack, WARM_UP);
        if (stack->frame_count == 0 || movement.changes == 0)
            continue;

        const struct trace trace = tracer.trace(tracer.context, stack);
        const struct cause cause = cause_of(&trace, metric);
        struct group *group = map_get(&by_key, key_of(&cause));
        if (!group) {
            group = *LIST_PUSH(groups) =
                POOL_NEW(struct group, .cause = cause, .stacks.record = set->record);
            map_put(&by_key, key_of(&cause), group);
        }
        if (movement.slope > group->steepest) {
            group->steepest = movement.slope;
            group->cause.place = cause.place;
        }
        stack_set_add(&group->stacks, stack);
        free(trace.frames);
    }
    map_free(&by_key, NULL);
    return groups;
}

/* Leaves a slope of 0 if the group is no cause of the metric's growth. */
static void weigh(struct group *group, const struct metric *metric, const struct result_axis *axis)
{
    const struct verdict_options how = metric_options_for_part(metric);
    const struct judgement judgement = stack_set_judge(&group->stacks, &how);
    const struct movement late = stack_set_movement(&group->stacks, WARM_UP);
    struct cause *cause = &group->cause;

    cause->is_certain = judgement.verdict == VERDICT_GROWING;
    cause->pool = *cause->library && (!cause->is_certain || judgement.shape == SHAPE_STEPS);
    if (cause->is_certain) {
        cause->slope = axis_rate(axis, judgement.slope);
        cause->least_slope = axis_rate(axis, fmax(0, judgement.slope_low));
    } else if (late.net > late.setback &&
               late.slope >= LEAST_UNEVEN_SHARE * metric->judgement.slope) {
        cause->slope = axis_rate(axis, late.slope);
    }
}

struct finder {
    struct attribution *attribution;
    struct result_axis axis;
    struct {
        LIST_OF(struct cause *);
    } found;
    struct map by_key;
};

static void note_cause(struct finder *finder, struct cause *cause)
{
    struct cause *noted = map_get(&finder->by_key, key_of(cause));

    if (!noted) {
        map_put(&finder->by_key, key_of(cause), cause);
        *LIST_PUSH(finder->found) = cause;
        return;
    }
    noted->slope = fmax(noted->slope, cause->slope);
    noted->least_slope = fmax(noted->least_slope, cause->least_slope);
    noted->pool |= cause->pool;
    noted->is_certain |= cause->is_certain;
}

static void add_metric(struct finder *finder, const struct rank *rank, const struct metric *metric)
{
    struct stack_record stacks;

    if (attribution_read(finder->attribution, rank, &stacks) != 0)
        return;
    if (metric->surge_onset > 0)
        surge_cut_stacks(&stacks, metric->surge_onset);

    struct stack_set set = attribution_stacks(finder->attribution, &stacks, metric->name, NULL);
    const struct groups groups =
        group_stacks(&set, metric->name, attribution_tracer(finder->attribution, true));
    FOR_EACH (group, groups) {
        if ((*group)->steepest > 0)
            weigh(*group, metric, &finder->axis);
        if ((*group)->cause.slope > 0)
            note_cause(finder, &(*group)->cause);
        free((*group)->stacks.stacks);
    }
    free(set.stacks);
    stack_record_free(&stacks);
}

/* `unmixed` is the same rank without free lists, which pass blocks between calls; or NULL. */
static void add_rank(struct finder *finder, const struct rank *rank, const struct rank *unmixed)
{
    for (size_t i = 0; i < rank->metric_count; i++) {
        const struct metric *metric = &rank->metrics[i];

        if (!metric->gated || metric->judgement.verdict != VERDICT_GROWING)
            continue;
        if (unmixed && strcmp(metric->name, builtin_metric_name(METRIC_HEAP)) == 0)
            add_metric(finder, unmixed, rank_metric(unmixed, metric->name));
        else
            add_metric(finder, rank, metric);
    }
}

static int steepest_first(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;

    if (a->slope != b->slope)
        return a->slope > b->slope ? -1 : 1;
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

struct causes causes_find(const struct measurement *measurement,
                          const struct measure_options *options, bool past_free_lists)
{
    struct finder finder = {.attribution = measurement->attribution, .axis = axis_of_run(options)};

    for (size_t i = 0; !options->no_stacks && i < measurement->launch_count; i++) {
        const struct launch *launch = measurement->launches[i];
        for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->rank_count;
             rank++)
            add_rank(&finder, rank, past_free_lists ? free_lists_rank(measurement, rank) : NULL);
    }

    struct causes causes = {0};
    FOR_EACH (cause, finder.found)
        *LIST_PUSH(causes) = **cause;
    if (causes.count > 1)
        qsort(causes.items, causes.count, sizeof *causes.items, steepest_first);
    map_free(&finder.by_key, NULL);
    return causes;
}
