/* A stack record, from the file to its sites. */
#include "fuzz.h"

#include "analysis/sites/timeline.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static const char *const NO_SYMBOLS[] = {NULL};

static const struct module MODULES[] = {
    {.name = "app", .is_program = true},
    {.name = "libc.so.6", .is_runtime = true},
    {.name = "libhdf5.so.310"},
    {.name = "libhdf5_hl.so.310"},
    {.name = "libmpi.so.12"},
    {.name = "libucp.so.0"},
    {.name = "libpython3.11.so.1.0"},
};

static const char *const FUNCTIONS[] = {NULL, "main", "H5Dread", "H5FL_malloc", "pool_malloc"};

/* An address chooses one of a few made-up frames, so that no path in the input is ever opened. */
static const struct frame *frame_at(uint64_t address)
{
    static struct frame frames[256];
    const size_t index = address % COUNT_OF(frames), module = index % 8;

    frames[index] = (struct frame){
        .kind = index % 3,
        .module = module < COUNT_OF(MODULES) ? &MODULES[module] : NULL,
        .offset = index,
        .function = FUNCTIONS[index % COUNT_OF(FUNCTIONS)],
        .symbols = NO_SYMBOLS,
        .file = index >= 128 ? "app.c" : NULL,
    };
    return &frames[index];
}

static struct trace make_up_trace(void *context, const struct stack *stack)
{
    struct trace trace = {xcalloc(stack->frame_count, sizeof(struct frame *)), stack->frame_count,
                          context};

    for (size_t i = 0; i < trace.count; i++)
        trace.frames[i] = frame_at(stack->frames[i].address);
    return trace;
}

static void find_sites(const struct stack_set *set)
{
    const struct tracer tracer = {make_up_trace, NULL};
    const struct judgement judgement = stack_set_judge(set, &VERDICT_EXACT_BYTES);
    struct one_time_cost *costs;

    /* The total is the record's, and may grow whatever its stacks do. */
    const double slope = judgement.verdict == VERDICT_GROWING ? judgement.slope : 8;
    FUZZ_REQUIRE(isfinite(slope) && slope > 0);

    struct site_list sites = sites_find(set, slope, &VERDICT_EXACT_BYTES, tracer);
    for (size_t i = 0; i < sites.count; i++)
        FUZZ_REQUIRE(sites.items[i].stack_count > 0 && sites.items[i].slope > 0);
    FUZZ_REQUIRE(isfinite(sites.remainder));
    one_time_costs_find(set, &sites, tracer, &costs);
    free(costs);
    sites_free(&sites);
}

static void analyse(const struct stack_record *record)
{
    struct stack_set heap = stack_set_of_metric(record, "heap");

    find_sites(&heap);
    free(heap.stacks);
}

static uint64_t make_up_key(void *context, const struct stack *stack)
{
    (void)context;
    return stack->frames[0].address % 16;
}

static void draw_timeline(const struct stack_record *record)
{
    static const double seconds[] = {0, 0.1, 0.3, 1, 3};
    const struct timeline_process process = {record, record->time_count ? record->times[0] : 0,
                                             .to = 1, .peak = 1e6, .peak_until = 0.2};
    struct timeline timeline = {seconds, .count = COUNT_OF(seconds)};

    timeline_add(&timeline, &process, (struct stack_namer){make_up_key, {make_up_trace, NULL}});

    struct site_list sites = timeline_sites_ever(&timeline);
    FUZZ_REQUIRE(isfinite(timeline.totals[timeline_highest(&timeline)]));
    sites_free(&sites);
    timeline_free(&timeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct stack_record record;

    if (stack_record_read(fuzz_file(data, size), &record) != 0)
        return 0;
    for (size_t i = 0; i < record.stack_count; i++)
        for (size_t j = 0; j < record.stacks[i].frame_count; j++) {
            const struct stack_frame frame = record.stacks[i].frames[j];
            if (frame.module == STACK_IN_SCRIPT)
                FUZZ_REQUIRE(frame.address >> SCRIPT_LINE_BITS < record.function_count);
            else
                FUZZ_REQUIRE(frame.module == STACK_NO_MODULE || frame.module < record.module_count);
        }
    analyse(&record);
    draw_timeline(&record);
    if (record.checkpoint_count > 0) {
        stack_record_cut(&record, record.checkpoints[record.checkpoint_count / 2]);
        analyse(&record);
    }
    stack_record_free(&record);
    return 0;
}
