#include "measure/result/frames.h"

#include "support/json.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LISTED_STACKS = 256, /* of one metric: enough for a flame graph */
    MOST_LOGGED_ALLOCATIONS = 200000,
};

static const double RELEASED_SHARE = 0.9; /* a pool may keep its first block to the end */

/* A frame's function, or else where it is. */
static json_t *label_json(const struct frame *frame)
{
    if (!frame || frame->function)
        return json_text(frame ? frame->function : NULL);

    char *label = xasprintf("%s%s0x%" PRIx64, frame->module ? frame->module->name : "",
                            frame->module ? "+" : "", frame->offset);
    json_t *json = json_text(label);
    free(label);
    return json;
}

static json_t *frame_json(const struct frame *frame)
{
    if (!frame)
        return json_null();

    json_t *json = json_pack("{s:o, s:o, s:o, s:o, s:o}", "function", json_text(frame->function),
                             "module", json_text(frame->module ? frame->module->name : NULL),
                             "file", json_text(frame->file), "line",
                             frame->line ? json_integer(frame->line) : json_null(), "offset",
                             json_sprintf("0x%" PRIx64, frame->offset));
    if (frame->kind != FRAME_CALL)
        json_object_set_new(json, frame->kind == FRAME_INLINED ? "inlined" : "tail_call",
                            json_true());
    return json;
}

/* From frame `first` outwards, without the start-up code of the process or thread. */
static json_t *trace_json(const struct trace *trace, size_t first,
                          json_t *(*convert)(const struct frame *))
{
    json_t *array = json_array();
    size_t end = trace->count;

    while (end > first && frame_is_plumbing(trace->frames[end - 1]))
        end--;
    for (size_t i = first; i < (end > first ? end : trace->count); i++)
        json_array_append_new(array, convert(trace->frames[i]));
    return array;
}

static json_t *chain_json(const struct blame *blame)
{
    json_t *array = json_array();

    for (size_t i = 0; i < blame->chain_length; i++)
        json_array_append_new(array,
                              json_pack("{s:o, s:o}", "library", json_text(blame->chain[i].library),
                                        "entry", label_json(blame->chain[i].entry)));
    return array;
}

static json_t *stacks_json(const struct site *site, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++) {
        const struct trace *trace = &site->stacks[i].trace;
        json_array_append_new(
            array, json_pack("{s:o, s:o}", "slope", json_measured(site->stacks[i].slope), "frames",
                             trace_json(trace, blame_trace(trace).first, label_json)));
    }
    return array;
}

static json_t *site_json(const struct site *site, struct site_origin origin, size_t listed)
{
    const struct blame *blame = &site->blame;
    const bool exited = origin.stacks->exited;
    json_t *telling = json_array();

    for (size_t i = 0; i < site->telling_count; i++)
        json_array_append_new(telling, frame_json(site->telling[i]));

    json_t *json = json_pack("{s:o, s:i, s:o}", "metric", json_text(origin.metric), "rank",
                             origin.rank, "slope", json_measured(site->slope));
    json_object_set_new(json, "library", json_text(blame->library));
    json_object_set_new(json, "entry", label_json(blame->entry));
    json_object_set_new(json, "caller", frame_json(blame->caller));
    json_object_set_new(json, "chain", chain_json(blame));
    json_object_set_new(json, "retained", json_integer(site->retained));
    json_object_set_new(json, "retained_at_exit",
                        exited ? json_integer(site->at_exit) : json_null());
    json_object_set_new(json, "released_by_exit",
                        exited
                            ? json_boolean(site->at_exit <= (1 - RELEASED_SHARE) * site->retained)
                            : json_null());
    if (origin.suppression)
        json_object_set_new(
            json, "suppression",
            json_pack("{s:o, s:o, s:i}", "name", json_text(origin.suppression->name), "file",
                      json_text(origin.suppression->file), "line", origin.suppression->line));
    json_object_set_new(json, "telling_frames", telling);
    json_object_set_new(json, "frames",
                        trace_json(&site->stacks[0].trace, blame->first, frame_json));
    json_object_set_new(json, "stack_count", json_integer((json_int_t)site->stack_count));
    json_object_set_new(json, "stacks", stacks_json(site, listed));
    return json;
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

void site_json_add_sites(json_t *array, const struct site_list *sites, struct site_origin origin)
{
    size_t *listed = choose_stacks(sites);

    for (size_t i = 0; i < sites->count; i++)
        json_array_append_new(array, site_json(&sites->items[i], origin, listed[i]));
    free(listed);
}

void site_json_add_costs(json_t *array, const struct one_time_cost *costs, size_t count,
                         struct site_origin origin)
{
    for (const struct one_time_cost *cost = costs; cost < costs + count; cost++) {
        const bool one_call_dominates = cost->entry_retained * 2 > cost->retained;
        json_array_append_new(array, json_pack("{s:o, s:i, s:o, s:I, s:I, s:o}", "metric",
                                               json_text(origin.metric), "rank", origin.rank,
                                               "library", json_text(cost->library), "before_loop",
                                               (json_int_t)cost->before, "retained",
                                               (json_int_t)cost->retained, "entry",
                                               json_text(one_call_dominates ? cost->entry : NULL)));
    }
}

static json_t *logged_stack_index(struct allocation_log *log, const struct trace *trace)
{
    const struct blame blame = blame_trace(trace);
    json_t *stack = json_pack("{s:o, s:o, s:o}", "library", json_text(blame.library), "entry",
                              label_json(blame.entry), "frames", trace_json(trace, 0, frame_json));
    char *key = json_dumps(stack, JSON_COMPACT);
    json_t *index = json_object_get(log->stack_indexes, key);

    if (!index) {
        index = json_integer((json_int_t)json_array_size(log->stacks));
        json_object_set_new(log->stack_indexes, key, index);
        json_array_append(log->stacks, stack);
    }
    json_decref(stack);
    free(key);
    return index;
}

void allocation_log_add(struct allocation_log *log, const struct stack_record *stacks, int rank,
                        struct tracer tracer)
{
    static const char *const kinds[] = {[ALLOCATION_HEAP] = "heap",
                                        [ALLOCATION_MAPPING] = "mapped",
                                        [ALLOCATION_SHARED] = "shared"};
    json_t **indexes = xcalloc(stacks->stack_count, sizeof(json_t *));

    log->dropped += stacks->allocations_dropped;
    for (size_t i = 0; i < stacks->allocation_count; i++) {
        const struct logged_allocation *entry = &stacks->allocations[i];
        if (json_array_size(log->allocations) >= MOST_LOGGED_ALLOCATIONS) {
            log->dropped++;
            continue;
        }

        const bool has_stack = entry->stack && entry->stack->frame_count > 0;
        json_t **index = has_stack ? &indexes[entry->stack - stacks->stacks] : NULL;
        if (index && !*index) {
            const struct trace trace = tracer.trace(tracer.context, entry->stack);
            *index = logged_stack_index(log, &trace);
            free(trace.frames);
        }
        json_array_append_new(log->allocations,
                              json_pack("{s:i, s:I, s:I, s:s, s:o, s:O?}", "rank", rank,
                                        "iteration", (json_int_t)entry->iteration, "size",
                                        (json_int_t)entry->size, "kind", kinds[entry->kind], "name",
                                        json_text(entry->name), "stack", index ? *index : NULL));
    }
    free(indexes);
}

struct allocation_log allocation_log_start(void)
{
    return (struct allocation_log){json_array(), json_array(), json_object(), 0};
}

json_t *allocation_log_finish(struct allocation_log *log, int64_t least_size)
{
    json_decref(log->stack_indexes);
    return json_pack("{s:I, s:I, s:o, s:o}", "least_size", (json_int_t)least_size, "dropped",
                     (json_int_t)log->dropped, "allocations", log->allocations, "stacks",
                     log->stacks);
}
