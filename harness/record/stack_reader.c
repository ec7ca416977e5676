#include "record/stack_reader.h"

#include "support/error.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far above anything real. They keep a damaged file from exhausting memory or overflowing a sum. */
enum { MAX_TEXT = 1 << 16, MAX_FRAME_COUNT = 1 << 16 };
#define MAX_AMOUNT (INT64_C(1) << 56)

struct pending_change {
    size_t stack;
    int64_t amount;
};

struct pending_changes {
    struct pending_change *items;
    size_t count;
};

struct reader {
    FILE *file;
    struct stack_record *record;
    enum { READING, ENDED, DAMAGED } state; /* after the first problem, every field reads as 0 */
    bool started;
    int64_t magnitude; /* of all stacks' levels together, which bounds any sum of them */

    uint32_t *module_indexes; /* by the file's numbers, which may list a module twice */
    size_t module_entries;
    struct pending_changes pending, pending_peak;
    size_t *allocation_stacks; /* numbers, until the stacks have stopped moving */
    size_t allocation_entries;
};

static bool require(struct reader *reader, bool condition)
{
    if (!condition && reader->state == READING)
        reader->state = DAMAGED;
    return reader->state == READING;
}

static uint8_t read_byte(struct reader *reader)
{
    int byte = reader->state == READING ? getc_unlocked(reader->file) : 0;

    if (byte != EOF)
        return (uint8_t)byte;
    reader->state = ENDED;
    return 0;
}

static uint64_t read_number(struct reader *reader, uint64_t highest)
{
    uint64_t value = 0, byte = 0x80;

    for (unsigned shift = 0; byte & 0x80 && require(reader, shift < 64); shift += 7) {
        byte = read_byte(reader);
        value |= (byte & 0x7f) << shift;
    }
    return require(reader, value <= highest) ? value : 0;
}

/* NULL if it is empty. */
static char *read_text(struct reader *reader, bool as_hexadecimal)
{
    const size_t size = read_number(reader, MAX_TEXT);
    char *text = size ? xcalloc(2 * size + 1, 1) : NULL;

    for (size_t i = 0; i < size; i++)
        if (as_hexadecimal)
            snprintf(text + 2 * i, 3, "%02x", read_byte(reader));
        else
            text[i] = (char)read_byte(reader);
    return text;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void read_module(struct reader *reader)
{
    struct stack_record *record = reader->record;
    struct stack_module module = {.is_program = read_number(reader, 1)};
    uint32_t index = 0;

    module.path = read_text(reader, false);
    module.build_id = read_text(reader, true);
    if (!module.path)
        module.path = xstrdup("");
    while (index < record->module_count &&
           !(same_text(record->modules[index].path, module.path) &&
             same_text(record->modules[index].build_id, module.build_id)))
        index++;
    *ARRAY_PUSH(reader->module_indexes, reader->module_entries) = index;

    if (reader->state == READING && index == record->module_count) {
        *ARRAY_PUSH(record->modules, record->module_count) = module;
    } else {
        free(module.path);
        free(module.build_id);
    }
}

static void read_function(struct reader *reader)
{
    char *file = read_text(reader, false), *name = read_text(reader, false);

    *ARRAY_PUSH(reader->record->functions, reader->record->function_count) =
        (struct stack_function){file ? file : xstrdup(""), name ? name : xstrdup("")};
}

static struct stack_frame read_frame(struct reader *reader)
{
    const size_t module = read_number(reader, reader->module_entries);
    const uint64_t address = read_number(reader, UINT64_MAX);

    if (module || address < STACK_SCRIPT_FRAME)
        return (struct stack_frame){address,
                                    module ? reader->module_indexes[module - 1] : STACK_NO_MODULE};

    const uint64_t index = ((address - STACK_SCRIPT_FRAME) >> SCRIPT_LINE_BITS) - 1;
    require(reader, index < reader->record->function_count);
    return (struct stack_frame){script_address(index, address % SCRIPT_LINES), STACK_IN_SCRIPT};
}

static void read_metric(struct reader *reader)
{
    char *name = read_text(reader, false);

    if (require(reader, name != NULL))
        *ARRAY_PUSH(reader->record->metrics, reader->record->metric_count) = name;
    else
        free(name);
}

static void read_stack(struct reader *reader)
{
    struct stack_record *record = reader->record;
    const size_t metric = read_number(reader, record->metric_count);
    struct stack stack = {.truncated = read_number(reader, 1)};

    stack.frame_count = read_number(reader, MAX_FRAME_COUNT);
    stack.frames = stack.frame_count ? xcalloc(stack.frame_count, sizeof *stack.frames) : NULL;
    for (size_t i = 0; i < stack.frame_count; i++)
        stack.frames[i] = read_frame(reader);
    if (require(reader, metric != 0)) {
        stack.metric = record->metrics[metric - 1];
        *ARRAY_PUSH(record->stacks, record->stack_count) = stack;
    } else {
        free(stack.frames);
    }
}

static void read_change(struct reader *reader, struct pending_changes *into)
{
    const size_t stack = read_number(reader, reader->record->stack_count);
    const int64_t amount = zigzag_decode(read_number(reader, 2 * MAX_AMOUNT));

    if (require(reader, stack != 0))
        *ARRAY_PUSH(into->items, into->count) = (struct pending_change){stack - 1, amount};
}

static void note_checkpoint_level(struct stack *stack, size_t checkpoint)
{
    if (stack->change_count == 0 ||
        stack->changes[stack->change_count - 1].checkpoint != checkpoint)
        ARRAY_PUSH(stack->changes, stack->change_count)->checkpoint = checkpoint;
    stack->changes[stack->change_count - 1].level = stack->last;
}

/* `at_exit` is the running level, of which `before` and `last` keep earlier values. */
static void apply_changes(struct reader *reader, enum stack_entry moment)
{
    struct stack_record *record = reader->record;

    for (size_t i = 0; i < reader->pending.count; i++) {
        struct stack *stack = &record->stacks[reader->pending.items[i].stack];
        const int64_t level = stack->at_exit + reader->pending.items[i].amount;
        reader->magnitude += llabs(level) - llabs(stack->at_exit);
        if (!require(reader, reader->magnitude <= MAX_AMOUNT))
            return;
        stack->at_exit = level;
        if (moment != STACK_ENTRY_EXIT)
            stack->last = level;
        if (moment == STACK_ENTRY_START)
            stack->before = level;
        if (moment == STACK_ENTRY_CHECKPOINT)
            note_checkpoint_level(stack, record->checkpoint_count - 1);
    }
    free(reader->pending.items);
    reader->pending = (struct pending_changes){0};
}

static void apply_peak(struct reader *reader)
{
    struct stack_record *record = reader->record;
    int64_t magnitude = 0;

    for (size_t i = 0; i < record->stack_count; i++)
        record->stacks[i].at_peak = record->stacks[i].at_exit;
    for (size_t i = 0; i < reader->pending_peak.count; i++) {
        const struct pending_change *change = &reader->pending_peak.items[i];
        magnitude += llabs(change->amount);
        if (!require(reader, magnitude <= MAX_AMOUNT))
            return;
        record->stacks[change->stack].at_peak += change->amount;
    }
    record->has_peak = true;
    free(reader->pending_peak.items);
    reader->pending_peak = (struct pending_changes){0};
}

static void read_checkpoint(struct reader *reader)
{
    struct stack_record *record = reader->record;
    const size_t count = record->checkpoint_count;
    const int64_t iteration = (int64_t)read_number(reader, MAX_AMOUNT);

    if (require(reader, reader->started && !record->exited &&
                            iteration > (count ? record->checkpoints[count - 1] : 0))) {
        *ARRAY_PUSH(record->checkpoints, record->checkpoint_count) = iteration;
        apply_changes(reader, STACK_ENTRY_CHECKPOINT);
    }
}

static void read_time(struct reader *reader)
{
    struct stack_record *record = reader->record;
    const double seconds = 1e-9 * (double)read_number(reader, INT64_MAX);

    if (require(reader, record->time_count + 1 == record->checkpoint_count))
        *ARRAY_PUSH(record->times, record->time_count) = seconds;
}

static void read_allocation(struct reader *reader)
{
    struct stack_record *record = reader->record;
    struct logged_allocation allocation = {0};

    allocation.kind = (enum allocation_kind)read_number(reader, ALLOCATION_SHARED);
    allocation.size = (int64_t)read_number(reader, INT64_MAX);
    allocation.iteration = (int64_t)read_number(reader, MAX_AMOUNT);
    const size_t stack = read_number(reader, record->stack_count);
    allocation.name = read_text(reader, false);

    if (reader->state == READING) {
        *ARRAY_PUSH(record->allocations, record->allocation_count) = allocation;
        *ARRAY_PUSH(reader->allocation_stacks, reader->allocation_entries) = stack;
    } else {
        free(allocation.name);
    }
}

static void read_entry(struct reader *reader, int tag)
{
    struct stack_record *record = reader->record;

    switch (tag) {
    case STACK_ENTRY_MODULE:
        read_module(reader);
        break;
    case STACK_ENTRY_FUNCTION:
        read_function(reader);
        break;
    case STACK_ENTRY_METRIC:
        read_metric(reader);
        break;
    case STACK_ENTRY_STACK:
        read_stack(reader);
        break;
    case STACK_ENTRY_CHANGE:
        read_change(reader, &reader->pending);
        break;
    case STACK_ENTRY_TIME:
        read_time(reader);
        break;
    case STACK_ENTRY_PEAK_CHANGE:
        read_change(reader, &reader->pending_peak);
        break;
    case STACK_ENTRY_PEAK:
        apply_peak(reader);
        break;
    case STACK_ENTRY_START:
        if (require(reader, !reader->started && !record->exited))
            apply_changes(reader, STACK_ENTRY_START);
        reader->started = true;
        break;
    case STACK_ENTRY_CHECKPOINT:
        read_checkpoint(reader);
        break;
    case STACK_ENTRY_EXIT:
        apply_changes(reader, STACK_ENTRY_EXIT);
        record->exited = true;
        break;
    case STACK_ENTRY_ALLOCATION:
        read_allocation(reader);
        break;
    case STACK_ENTRY_DROPPED:
        record->allocations_dropped = (int64_t)read_number(reader, MAX_AMOUNT);
        break;
    case STACK_ENTRY_OVERFLOW:
        record->overflowed = true;
        break;
    default:
        reader->state = DAMAGED;
    }
}

static int read_journal(struct reader *reader, const char *path)
{
    struct stack_record *record = reader->record;

    for (const char *expected = STACK_RECORD_MAGIC; *expected; expected++)
        if (!require(reader, read_byte(reader) == (unsigned char)*expected) &&
            reader->state == DAMAGED)
            return error_set("%s is not a stack record of this version of memslope", path);

    for (int tag; reader->state == READING && (tag = getc_unlocked(reader->file)) != EOF;)
        read_entry(reader, tag);
    if (ferror(reader->file))
        return error_set_errno("cannot read %s", path);
    if (reader->state == DAMAGED)
        return error_set("%s is damaged at byte %ld", path, ftell(reader->file));

    record->cut_short = reader->state == ENDED || reader->pending.count > 0;
    for (size_t i = 0; i < reader->allocation_entries; i++)
        if (reader->allocation_stacks[i])
            record->allocations[i].stack = &record->stacks[reader->allocation_stacks[i] - 1];
    return 0;
}

int stack_record_read(const char *path, struct stack_record *record)
{
    struct stack_record result = {0};
    struct reader reader = {.file = fopen(path, "rbe"), .record = &result};

    if (!reader.file)
        return error_set_errno("cannot open %s", path);
    int status = read_journal(&reader, path);
    fclose(reader.file);
    free(reader.module_indexes);
    free(reader.pending.items);
    free(reader.pending_peak.items);
    free(reader.allocation_stacks);

    if (status == 0)
        *record = result;
    else
        stack_record_free(&result);
    return status;
}

void stack_record_free(struct stack_record *record)
{
    for (size_t i = 0; i < record->module_count; i++) {
        free(record->modules[i].path);
        free(record->modules[i].build_id);
    }
    for (size_t i = 0; i < record->function_count; i++) {
        free(record->functions[i].file);
        free(record->functions[i].name);
    }
    for (size_t i = 0; i < record->stack_count; i++) {
        free(record->stacks[i].frames);
        free(record->stacks[i].changes);
    }
    for (size_t i = 0; i < record->allocation_count; i++)
        free(record->allocations[i].name);
    for (size_t i = 0; i < record->metric_count; i++)
        free(record->metrics[i]);
    free(record->modules);
    free(record->functions);
    free(record->stacks);
    free(record->checkpoints);
    free(record->times);
    free(record->allocations);
    free(record->metrics);
    *record = (struct stack_record){0};
}

void stack_record_cut(struct stack_record *record, int64_t iteration)
{
    size_t kept = record->checkpoint_count;

    while (kept > 1 && record->checkpoints[kept - 1] > iteration)
        kept--;
    record->checkpoint_count = kept;
    record->time_count = record->time_count < kept ? record->time_count : kept;
    for (size_t i = 0; i < record->stack_count; i++) {
        struct stack *stack = &record->stacks[i];
        while (stack->change_count && stack->changes[stack->change_count - 1].checkpoint >= kept)
            stack->change_count--;
        stack->last =
            stack->change_count ? stack->changes[stack->change_count - 1].level : stack->before;
    }
}
