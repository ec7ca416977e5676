/* usage: stacks_dump FILE. Prints a stack record as JSON, for the tests. */
#include "analysis/sites/stack_set.h"
#include "support/error.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *frames_json(const struct stack_record *record, const struct stack *stack)
{
    json_t *frames = json_array();

    for (size_t i = 0; i < stack->frame_count; i++) {
        const struct stack_frame *frame = &stack->frames[i];
        const char *path =
            frame->module == STACK_NO_MODULE ? NULL : record->modules[frame->module].path;
        json_array_append_new(frames, json_pack("[s?I]", path, (json_int_t)frame->address));
    }
    return frames;
}

static json_t *numbers_json(const int64_t *numbers, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(numbers[i]));
    return array;
}

static json_t *stack_json(const struct stack_record *record, const struct stack *stack)
{
    return json_pack("{ss so sb sI sI sI}", "metric", stack->metric, "frames",
                     frames_json(record, stack), "truncated", stack->truncated, "before",
                     (json_int_t)stack->before, "last", (json_int_t)stack->last, "at_exit",
                     (json_int_t)stack->at_exit);
}

static json_t *allocation_json(const struct stack_record *record,
                               const struct logged_allocation *allocation)
{
    static const char *const kinds[] = {"heap", "mapping", "shared"};

    return json_pack("{ss sI sI ss? so?}", "kind", kinds[allocation->kind], "size",
                     (json_int_t)allocation->size, "iteration", (json_int_t)allocation->iteration,
                     "name", allocation->name, "frames",
                     allocation->stack ? frames_json(record, allocation->stack) : NULL);
}

int main(int argc, char **argv)
{
    struct stack_record record;

    if (argc != 2 || stack_record_read(argv[1], &record) != 0) {
        fprintf(stderr, "%s\n", argc == 2 ? error_message() : "usage: stacks_dump FILE");
        return EXIT_FAILURE;
    }

    json_t *modules = json_array(), *stacks = json_array(), *allocations = json_array();
    struct stack_set every = {.record = &record};
    for (const struct stack_module *module = record.modules;
         module < record.modules + record.module_count; module++)
        json_array_append_new(modules,
                              json_pack("{ss ss? sb}", "path", module->path, "build_id",
                                        module->build_id, "is_program", module->is_program));
    for (size_t i = 0; i < record.stack_count; i++) {
        json_array_append_new(stacks, stack_json(&record, &record.stacks[i]));
        stack_set_add(&every, &record.stacks[i]);
    }
    for (size_t i = 0; i < record.allocation_count; i++)
        json_array_append_new(allocations, allocation_json(&record, &record.allocations[i]));

    int64_t before, *totals = stack_set_levels(&every, &before);
    json_t *all =
        json_pack("{so so so so so sI sb sb sb}", "modules", modules, "stacks", stacks,
                  "checkpoints", numbers_json(record.checkpoints, record.checkpoint_count),
                  "totals", numbers_json(totals, record.checkpoint_count), "allocations",
                  allocations, "dropped", (json_int_t)record.allocations_dropped, "exited",
                  record.exited, "overflowed", record.overflowed, "cut_short", record.cut_short);
    const int status = json_dumpf(all, stdout, 0);
    json_decref(all);
    free(totals);
    free(every.stacks);
    stack_record_free(&record);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
