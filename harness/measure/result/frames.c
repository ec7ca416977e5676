#include "measure/result/frames.h"

#include "support/map.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LISTED_STACKS = 256, /* of one metric: enough for a flame graph */
    MOST_LOGGED_ALLOCATIONS = 200000,
};

static const double RELEASED_SHARE = 0.9; /* a pool may keep its first block to the end */

/* A frame's function, or else where it is. */
static const char *label_of(const struct frame *frame)
{
    if (!frame || frame->function)
        return frame ? frame->function : "";
    return pool_printf("%s%s0x%" PRIx64, frame->module ? frame->module->name : "",
                       frame->module ? "+" : "", frame->offset);
}

/* In a flame graph. A script's functions are long, and its top level has no name. */
static const char *stack_label_of(const struct frame *frame)
{
    return frame->kind == FRAME_SCRIPT
               ? pool_printf("%s (%s:%d)", frame->function, frame->module->name, frame->line)
               : label_of(frame);
}

static struct result_frame frame_of(const struct frame *frame)
{
    const bool is_python = frame->kind == FRAME_SCRIPT;
    const char *package = frame->module ? frame->module->package : NULL;

    return (struct result_frame){.function = frame->function ? frame->function : "",
                                 .module = frame->module ? frame->module->name : "",
                                 .file = frame->file ? frame->file : "",
                                 .line = frame->line,
                                 .offset =
                                     is_python ? "" : pool_printf("0x%" PRIx64, frame->offset),
                                 .inlined = frame->kind == FRAME_INLINED,
                                 .tail_call = frame->kind == FRAME_TAIL_CALLED,
                                 .language = is_python ? "python" : "",
                                 .package = package ? package : ""};
}

struct result_frame frames_frame_of(const struct frame *frame)
{
    return frame_of(frame);
}

/* Every line of Python is listed, as in a traceback, also those that allocate for their caller. */
static size_t start_of(const struct trace *trace, size_t first)
{
    size_t start = 0;

    while (start < first && trace->frames[start]->kind != FRAME_SCRIPT)
        start++;
    return start;
}

/* Where the frames from `first` outwards end, without the start-up code of a process or thread. */
static size_t end_of(const struct trace *trace, size_t first)
{
    size_t end = trace->count;

    while (end > first && frame_is_plumbing(trace->frames[end - 1]) &&
           trace->frames[end - 1]->kind != FRAME_SCRIPT)
        end--;
    return end > first ? end : trace->count;
}

static struct result_frames frames_of(const struct trace *trace, size_t first)
{
    struct result_frames frames = {0};

    for (size_t i = start_of(trace, first), end = end_of(trace, first); i < end; i++)
        *LIST_PUSH(frames) = frame_of(trace->frames[i]);
    return frames;
}

static struct result_stack stack_of(const struct site_stack *stack, const struct result_axis *axis)
{
    const size_t first = start_of(&stack->trace, blame_trace(&stack->trace).first);
    struct result_stack listed = {.slope = axis_rate(axis, stack->slope)};

    for (size_t i = first, end = end_of(&stack->trace, first); i < end; i++)
        *LIST_PUSH(listed.frames) = stack_label_of(stack->trace.frames[i]);
    return listed;
}

static struct result_site site_of(const struct site *found, struct site_origin origin,
                                  size_t listed)
{
    const struct blame *blame = &found->blame;
    const struct suppression *entry = origin.suppression;
    struct result_site site = {.metric = origin.metric,
                               .rank = origin.rank,
                               .slope = axis_rate(origin.axis, found->slope),
                               .library = blame->library ? blame->library : "",
                               .entry = label_of(blame->entry),
                               .branch = label_of(found->branch),
                               .retained = (double)found->retained,
                               .frames = frames_of(&found->stacks[0].trace, blame->first),
                               .stack_count = (double)found->stack_count};

    if (blame->caller) {
        const struct result_frame caller = frame_of(blame->caller);
        site.caller = pool_copy(&caller, sizeof caller);
    }
    LIST_BEGIN(site.chain);
    for (size_t i = 0; i < blame->chain_length; i++)
        *LIST_PUSH(site.chain) =
            (struct result_link){blame->chain[i].library, label_of(blame->chain[i].entry)};
    if (origin.stacks->exited) {
        site.retained_at_exit = known((double)found->at_exit);
        site.released_by_exit = answer(found->at_exit <= (1 - RELEASED_SHARE) * found->retained);
    }
    if (entry)
        site.suppression =
            POOL_NEW(struct result_suppression, entry->name, entry->file, entry->line);
    for (size_t i = 0; i < found->telling_count; i++)
        *LIST_PUSH(site.telling_frames) = frame_of(found->telling[i]);
    for (size_t i = 0; i < listed; i++)
        *LIST_PUSH(site.stacks) = stack_of(&found->stacks[i], origin.axis);
    return site;
}

/* How many stacks each site lists: its steepest, and its part of the steepest overall. */
static size_t *choose_stacks(const struct site_list *sites)
{
    size_t *listed = xcalloc(sites->count, sizeof *listed);

    for (size_t i = 0; i < sites->count; i++)
        listed[i] = 1;
    for (size_t total = sites->count; total < MOST_LISTED_STACKS; total++) {
        size_t *best = NULL;
        double steepest = 0;
        for (size_t i = 0; i < sites->count; i++) {
            const struct site *site = &sites->items[i];
            if (listed[i] < site->stack_count && site->stacks[listed[i]].slope > steepest) {
                steepest = site->stacks[listed[i]].slope;
                best = &listed[i];
            }
        }
        if (!best)
            break;
        ++*best;
    }
    return listed;
}

void frames_add_sites(struct result_sites *into, const struct site_list *sites,
                      struct site_origin origin)
{
    size_t *listed = choose_stacks(sites);

    for (size_t i = 0; i < sites->count; i++)
        *LIST_PUSH(*into) = site_of(&sites->items[i], origin, listed[i]);
    free(listed);
}

/* Equal frames are the same pointer, on any rank. */
static const size_t *logged_stack_index(struct result_allocation_log *log, struct map *listed,
                                        const struct trace *trace)
{
    const struct blame blame = blame_trace(trace);
    uint64_t key = map_mix_text(map_mix_text(0, blame.library), label_of(blame.entry));

    for (size_t i = 0, end = end_of(trace, 0); i < end; i++)
        key = map_mix(key, (uintptr_t)trace->frames[i]);
    if (!map_get(listed, key)) {
        map_put(listed, key, POOL_NEW(size_t, log->stacks.count));
        *LIST_PUSH(log->stacks) =
            (struct result_logged_stack){blame.library, label_of(blame.entry), frames_of(trace, 0)};
    }
    return map_get(listed, key);
}

void frames_log_allocations(struct result_allocation_log *log, struct map *listed,
                            const struct stack_record *stacks, int rank, struct tracer tracer)
{
    static const char *const kinds[] = {[ALLOCATION_HEAP] = "heap",
                                        [ALLOCATION_MAPPING] = "mapped",
                                        [ALLOCATION_SHARED] = "shared"};
    const size_t **indexes = xcalloc(stacks->stack_count, sizeof(size_t *));

    log->dropped += (double)stacks->allocations_dropped;
    for (size_t i = 0; i < stacks->allocation_count; i++) {
        const struct logged_allocation *entry = &stacks->allocations[i];
        if (log->allocations.count >= MOST_LOGGED_ALLOCATIONS) {
            log->dropped++;
            continue;
        }

        const bool has_stack = entry->stack && entry->stack->frame_count > 0;
        const size_t **index = has_stack ? &indexes[entry->stack - stacks->stacks] : NULL;
        if (index && !*index) {
            const struct trace trace = tracer.trace(tracer.context, entry->stack);
            *index = logged_stack_index(log, listed, &trace);
            free(trace.frames);
        }
        *LIST_PUSH(log->allocations) = (struct result_allocation){
            .rank = rank,
            .iteration = (double)entry->iteration,
            .size = (double)entry->size,
            .kind = kinds[entry->kind],
            .name = entry->name ? pool_printf("%s", entry->name) : NULL,
            .stack = {index != NULL, index ? (double)**index : 0},
        };
    }
    free(indexes);
}
