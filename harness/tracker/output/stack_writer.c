#include "tracker/output/stack_writer.h"

#include "tracker/looks/rises.h"
#include "tracker/mappings/charged_ranges.h"
#include "tracker/mappings/unseen_mappings.h"
#include "tracker/output/allocation_log.h"
#include "tracker/output/journal.h"
#include "tracker/output/record_writer.h"
#include "tracker/runtime/kernel.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/settings.h"
#include "tracker/stacks/levels.h"
#include "tracker/stacks/script_functions.h"
#include "tracker/stacks/stack_table.h"

#include <inttypes.h>

enum { CHUNK_BITS = 10, CHUNK_COUNT = MAX_STACKS >> CHUNK_BITS };

/*
 * The more changes have been written, the further apart the checkpoints are: after this many, each
 * is at twice the iteration of the last. That bounds the file however many stacks keep changing.
 */
enum { CHANGES_FOR_DOUBLING = 1 << 24 };

/* A peak leaves out the changes below this share of it, most of which are small temporaries. */
enum { PEAK_DETAIL_DIVISOR = 1 << 15 };

struct stack_state {
    int64_t change;  /* since the last checkpoint, over all threads */
    uint32_t number; /* in the file; 0 until it has been written */
    bool is_listed;  /* among the changed */
    uint32_t next_changed;
};

static struct lock lock;
static THREAD_LOCAL bool holds_lock;
static struct stack_state *states[CHUNK_COUNT];

static struct {
    bool is_open, overflow_noted;
    uint32_t stack_count, module_count, function_count, metric_count;
    uint32_t first_changed, changed_count;
    int64_t last_checkpoint, changes_written, dropped;
    size_t allocations_written;
    uint32_t metric_numbers[MAX_STACK_METRICS];
    uint16_t *module_numbers;
} file;

static struct stack_state *state_of(uint32_t id)
{
    struct stack_state **chunk = &states[id >> CHUNK_BITS];

    if (!*chunk)
        *chunk = own_memory_allocate(sizeof **chunk << CHUNK_BITS);
    return *chunk ? *chunk + id % (1 << CHUNK_BITS) : NULL;
}

static void write_module(uint32_t id)
{
    const struct module *module = module_with_id(id);

    if (!module || file.module_numbers[id])
        return;
    file.module_numbers[id] = (uint16_t)++file.module_count;
    journal_number(STACK_ENTRY_MODULE);
    journal_number(module->is_program);
    journal_text(module->path, strlen(module->path));
    journal_text(module->build_id, module->build_id_size);
}

static struct script_function *function_of(uint64_t frame)
{
    if (frame_module_id(frame) != SCRIPT_MODULE_ID)
        return NULL;
    return script_function_get((uint32_t)(frame_address(frame) >> SCRIPT_LINE_BITS));
}

static void write_function(struct script_function *function)
{
    if (!function || function->number)
        return;
    function->number = ++file.function_count;
    journal_number(STACK_ENTRY_FUNCTION);
    journal_text(function->file, strlen(function->file));
    journal_text(function->name, strlen(function->name));
}

static void write_frame(uint64_t frame)
{
    const struct script_function *function = function_of(frame);

    journal_number(function ? 0 : file.module_numbers[frame_module_id(frame)]);
    journal_number(function
                       ? STACK_SCRIPT_FRAME + script_address(function->number, frame % SCRIPT_LINES)
                       : frame_address(frame));
}

static uint32_t write_metric(unsigned metric)
{
    if (!file.metric_numbers[metric]) {
        file.metric_numbers[metric] = ++file.metric_count;
        journal_number(STACK_ENTRY_METRIC);
        journal_text(stack_metric_name(metric), strlen(stack_metric_name(metric)));
    }
    return file.metric_numbers[metric];
}

/* Most stacks hold nothing at any checkpoint, so each is written only when it is first needed. */
static uint32_t write_stack(uint32_t id)
{
    struct stack_state *state = state_of(id);

    if (!state || state->number)
        return state ? state->number : 0;

    const struct known_stack stack = stack_table_get(id);
    const uint32_t metric = write_metric(stack.metric);
    for (size_t i = 0; i < stack.frame_count; i++) {
        write_module(frame_module_id(stack.frames[i]));
        write_function(function_of(stack.frames[i]));
    }

    journal_number(STACK_ENTRY_STACK);
    journal_number(metric);
    journal_number(stack.truncated);
    journal_number(stack.frame_count);
    for (size_t i = 0; i < stack.frame_count; i++)
        write_frame(stack.frames[i]);
    return state->number = ++file.stack_count;
}

static void note_change(uint32_t id, int64_t change)
{
    if (!state_of(id))
        id = stack_table_overflow(stack_table_get(id).metric);

    struct stack_state *state = state_of(id);
    state->change += change;
    if (!state->is_listed) {
        state->is_listed = true;
        state->next_changed = file.first_changed;
        file.first_changed = id;
        file.changed_count++;
    }
}

static void write_changes(bool in_loop)
{
    levels_collect(note_change);
    for (; file.changed_count > 0; file.changed_count--) {
        struct stack_state *state = state_of(file.first_changed);
        if (state->change != 0) {
            const uint32_t number = write_stack(file.first_changed);
            journal_number(STACK_ENTRY_CHANGE);
            journal_number(number);
            journal_number(zigzag_encode(state->change));
            file.changes_written++;
            if (in_loop && settings.looks &&
                stack_table_get(file.first_changed).metric == STACK_METRIC_HEAP)
                rises_note(file.first_changed, state->change);
            if (in_loop && stack_table_get(file.first_changed).truncated)
                record_set_gap(GAP_FRAMES, true);
        }
        file.first_changed = state->next_changed;
        *state = (struct stack_state){.number = state->number};
    }
    if (stack_table_overflowed() && !file.overflow_noted) {
        file.overflow_noted = true;
        journal_number(STACK_ENTRY_OVERFLOW);
    }
}

static void write_log(bool with_dropped)
{
    const struct log_entry *entry;

    for (; (entry = allocation_log_entry(file.allocations_written)); file.allocations_written++) {
        const uint32_t stack = entry->stack == LOG_NO_STACK ? 0 : write_stack(entry->stack);
        journal_number(STACK_ENTRY_ALLOCATION);
        journal_number(entry->kind);
        journal_number(entry->size);
        journal_number((uint64_t)entry->iteration);
        journal_number(stack);
        journal_text(entry->name, entry->name ? strlen(entry->name) : 0);
    }
    if (with_dropped && allocation_log_dropped() != file.dropped) {
        file.dropped = allocation_log_dropped();
        journal_number(STACK_ENTRY_DROPPED);
        journal_number((uint64_t)file.dropped);
    }
}

static void write_moment(enum stack_entry moment, int64_t iteration)
{
    if (!LOAD(file.is_open))
        return;
    unseen_mappings_log(moment == STACK_ENTRY_CHECKPOINT ? iteration : allocation_log_iteration());
    if (!lock_enter(&lock, &holds_lock))
        return;
    if (settings.stacks) {
        write_changes(moment == STACK_ENTRY_CHECKPOINT);
        journal_number(moment);
        if (moment == STACK_ENTRY_CHECKPOINT)
            journal_number((uint64_t)iteration);
        if (moment == STACK_ENTRY_CHECKPOINT && settings.tick_every) {
            journal_number(STACK_ENTRY_TIME);
            journal_number((uint64_t)kernel_nanoseconds());
        }
    }
    write_log(true);
    const bool is_written = journal_flush();
    record_set_gap(GAP_STACK_RECORD, !is_written);
    record_set_gap(GAP_OTHER_USER, !is_written && record_has_changed_user());
    record_set_gap(GAP_MODULES, modules_overflowed());
    record_set_gap(GAP_MAPPINGS, charged_ranges_overflowed());
    lock_leave(&lock, &holds_lock);
}

void stack_writer_open(void)
{
    unseen_mappings_log(0);
    if (!settings.capture_stacks || !lock_enter(&lock, &holds_lock))
        return;

    /* A forked child has its parent's state, and must describe everything anew. */
    memset(&file, 0, sizeof file);
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        if (states[i])
            memset(states[i], 0, sizeof **states << CHUNK_BITS);
    levels_forget_collected();
    script_functions_forget_numbers();

    file.module_numbers = own_memory_allocate(MAX_MODULES * sizeof *file.module_numbers);
    if (file.module_numbers && state_of(STACK_METRIC_HEAP)) {
        journal_start(record_path());
        write_log(true);
        journal_flush();
        STORE(file.is_open, true);
    }
    lock_leave(&lock, &holds_lock);
}

void stack_writer_start_loop(void)
{
    write_moment(STACK_ENTRY_START, 0);
}

void stack_writer_checkpoint(int64_t iteration, bool is_last)
{
    const int64_t gap = iteration - file.last_checkpoint;

    if (gap == 0)
        return;
    if (is_last || 2 * gap >= iteration ||
        2 * gap * CHANGES_FOR_DOUBLING / iteration >= file.changes_written) {
        write_moment(STACK_ENTRY_CHECKPOINT, iteration);
        file.last_checkpoint = iteration;
    }
}

/* The changes stay listed for the next checkpoint, which is then as it would be without this. */
void stack_writer_peak(int64_t bytes)
{
    if (!settings.stacks || !LOAD(file.is_open) || !lock_enter(&lock, &holds_lock))
        return;
    levels_collect(note_change);
    for (uint32_t i = 0, id = file.first_changed; i < file.changed_count; i++) {
        const struct stack_state *state = state_of(id);
        if (imaxabs(state->change) > bytes / PEAK_DETAIL_DIVISOR) {
            const uint32_t number = write_stack(id);
            journal_number(STACK_ENTRY_PEAK_CHANGE);
            journal_number(number);
            journal_number(zigzag_encode(state->change));
        }
        id = state->next_changed;
    }
    journal_number(STACK_ENTRY_PEAK);
    journal_flush();
    lock_leave(&lock, &holds_lock);
}

void stack_writer_exit(void)
{
    write_moment(STACK_ENTRY_EXIT, 0);
    STORE(file.is_open, false);
}

uint32_t stack_writer_number(uint32_t id)
{
    if (!LOAD(file.is_open) || id >= MAX_STACKS || !lock_enter(&lock, &holds_lock))
        return 0;

    const uint32_t number = write_stack(id);
    lock_leave(&lock, &holds_lock);
    return number;
}

bool stack_writer_flush(void)
{
    if (!LOAD(file.is_open) || !lock_enter(&lock, &holds_lock))
        return false;

    const bool flushed = journal_flush();
    lock_leave(&lock, &holds_lock);
    return flushed;
}

void stack_writer_offer_log(void)
{
    if (!LOAD(file.is_open) || holds_lock)
        return;
    holds_lock = true;
    if (lock_try(&lock)) {
        write_log(false);
        journal_flush();
        lock_release(&lock);
    }
    holds_lock = false;
}

void stack_writer_after_fork(void)
{
    file.is_open = false;
    lock_release(&lock);
}
