#include "tracker/stacks/scripts.h"

#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/stacks/script_functions.h"
#include "tracker/stacks/stack_table.h"

#include <link.h>

struct scripts scripts;
static const struct module *interpreters_module;
static int64_t first_import_at, last_import_at;

struct weaving {
    struct backtrace backtrace;
    const void *next; /* of the script's frames */
    size_t steps;
    bool in_import;
};

void memslope_probe_add_interpreter(const struct interpreter *interpreter)
{
    const struct module *loader = module_containing(_r_debug.r_brk);

    if (!settings.capture_stacks)
        return;
    if (loader)
        scripts.loader = (struct look_range){loader->start, loader->end - loader->start};
    interpreters_module = module_containing(interpreter->evaluator[0].start);
    scripts.stacks = own_memory_map(sizeof *scripts.stacks);
    if (interpreters_module && scripts.stacks)
        STORE(scripts.interpreter, interpreter);
}

struct look_python scripts_describe(void)
{
    const struct interpreter *interpreter = LOAD(scripts.interpreter);
    struct look_python python = {0};

    if (interpreter)
        interpreter->describe(&python);
    if (interpreter && interpreter->has_own_module)
        python.image = (struct look_range){interpreters_module->start,
                                           interpreters_module->end - interpreters_module->start};
    return python;
}

static bool is_evaluator(uint64_t frame)
{
    const struct look_range *parts = scripts.interpreter->evaluator;
    const uint64_t call = interpreters_module->bias + frame_address(frame) - 1;

    return frame_module_id(frame) == interpreters_module->id &&
           (call - parts[0].start < parts[0].size || call - parts[1].start < parts[1].size);
}

/*
 * No report shows the interpreter's frames, and they would multiply the stacks. The innermost
 * stays, as it tells a list that grows from what is put in it.
 */
static bool is_folded(const struct known_stack *native, size_t index)
{
    if (settings.whole_stacks || index == 0)
        return false;
    return scripts.interpreter->has_own_module
               ? frame_module_id(native->frames[index]) == interpreters_module->id
               : is_evaluator(native->frames[index]);
}

static bool read_frame(struct weaving *weaving, struct script_frame *frame)
{
    if (!weaving->next || weaving->steps++ == MAX_DEPTH) {
        weaving->next = NULL;
        return false;
    }
    weaving->next = scripts.interpreter->read_frame(weaving->next, frame);
    return true;
}

/* Adds the frames that so many calls of the evaluator run. */
static void add_calls(struct weaving *weaving, size_t calls)
{
    struct script_frame frame;

    while (calls > 0 && read_frame(weaving, &frame)) {
        if (frame.function)
            backtrace_push(&weaving->backtrace, frame_in_script(frame.function, frame.line));
        weaving->in_import |= frame.imports;
        calls -= frame.ends_call;
    }
}

/* How many calls of the evaluator were in the middle that a deep native stack has lost. */
static size_t count_lost_calls(struct weaving *weaving, const struct known_stack *native)
{
    const void *next = weaving->next;
    const size_t steps = weaving->steps;
    size_t calls = 0;

    for (struct script_frame frame; read_frame(weaving, &frame);)
        calls += frame.ends_call;
    for (size_t i = INNER_FRAMES; i < native->frame_count && calls > 0; i++)
        calls -= is_evaluator(native->frames[i]);
    weaving->next = next;
    weaving->steps = steps;
    return calls;
}

/* Only a new stack counts: a loop may try a missing module in each iteration. */
static void note_import(uint32_t stack)
{
    static uint32_t newest;

    if (stack <= LOAD(newest))
        return;
    STORE(newest, stack);
    STORE(last_import_at, kernel_nanoseconds());
    if (!LOAD(first_import_at))
        STORE(first_import_at, LOAD(last_import_at));
}

SLOW_PATH uint64_t scripts_weave(uint32_t native_stack, uint64_t key)
{
    const struct known_stack native = stack_table_get(native_stack);
    struct weaving weaving;

    weaving.backtrace.depth = weaving.steps = 0;
    weaving.in_import = false;
    weaving.next = scripts.interpreter->innermost();
    for (size_t i = 0; i < native.frame_count; i++) {
        if (native.truncated && i == INNER_FRAMES)
            add_calls(&weaving, count_lost_calls(&weaving, &native));
        if (!is_folded(&native, i))
            backtrace_push(&weaving.backtrace, native.frames[i]);
        if (is_evaluator(native.frames[i]))
            add_calls(&weaving, 1);
    }
    add_calls(&weaving, SIZE_MAX); /* if the unwinder gave up, as in generated code */

    const uint64_t stack =
        stack_table_add(&weaving.backtrace) | (weaving.in_import ? STACK_IN_IMPORT : 0);
    if (weaving.in_import)
        note_import((uint32_t)stack);
    memo_add(scripts.stacks, key, stack);
    return stack;
}

bool scripts_may_share(void)
{
    return !record || settings.tick_every > 0;
}

/* It varies, so as not to fall in step with a job that does all its work while it is imported. */
SLOW_PATH uint32_t scripts_count_sharers(void)
{
    enum { FEWEST = 16, SPREAD_BITS = 5 };
    static uint64_t draws;

    if (!scripts_may_share())
        return 0;

    const uint64_t draw = memo_mix(0, __atomic_add_fetch(&draws, 1, __ATOMIC_RELAXED));
    return FEWEST + (uint32_t)(draw >> (64 - SPREAD_BITS));
}

bool scripts_are_starting(void)
{
    static const int64_t LONGEST_PAUSE = 100000000, LONGEST_START = 20000000000; /* nanoseconds */
    const int64_t first = LOAD(first_import_at), now = kernel_nanoseconds();

    return settings.tick_every > 0 && first && now - first < LONGEST_START &&
           now - LOAD(last_import_at) < LONGEST_PAUSE;
}
