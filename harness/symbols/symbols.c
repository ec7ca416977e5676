#include "symbols/symbols.h"

#include "support/map.h"
#include "support/memory.h"
#include "symbols/names.h"
#include "symbols/object.h"
#include "symbols/script_lines.h"

#include <stdlib.h>
#include <string.h>

/* What one address stands for. */
struct place {
    struct frame *frames;        /* innermost first: all but the last are inlined */
    struct string_list *symbols; /* of each frame */
    size_t count;
    struct string_list strings;
    uint64_t start; /* of the function, or 0 */

    struct call_target target;
    bool target_sought;
    struct place *callee; /* its own; NULL if unknown */
};

struct file {
    struct object *object; /* NULL stands for generated code */
    struct map places[TRACE_LINES + 1];
};

struct symbols {
    bool debuginfod;
    struct map files;   /* by path and build id */
    struct map by_name; /* the same files */
    struct file no_file;
    struct script_lines scripts;

    const struct stack_record *record;
    struct file **selected; /* one for each of the record's modules; NULL until it is needed */
};

static const char *const no_symbols[] = {NULL};

static void place_free(void *argument)
{
    struct place *place = argument;

    if (place->callee)
        place_free(place->callee);
    for (size_t i = 0; i < place->count; i++)
        string_list_free(&place->symbols[i]);
    string_list_free(&place->strings);
    free(place->symbols);
    free(place->frames);
    free(place);
}

static void file_clear(struct file *file)
{
    for (size_t i = 0; i < COUNT_OF(file->places); i++)
        map_free(&file->places[i], place_free);
}

static void file_free(void *argument)
{
    struct file *file = argument;

    file_clear(file);
    object_close(file->object);
    free(file);
}

struct symbols *symbols_new(bool debuginfod)
{
    struct symbols *symbols = xcalloc(1, sizeof *symbols);
    symbols->debuginfod = debuginfod;
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    map_free(&symbols->files, file_free);
    map_free(&symbols->by_name, NULL);
    file_clear(&symbols->no_file);
    script_lines_free(&symbols->scripts);
    free(symbols->selected);
    free(symbols);
}

void symbols_select(struct symbols *symbols, const struct stack_record *record)
{
    free(symbols->selected);
    symbols->selected = xcalloc(record->module_count, sizeof(struct file *));
    symbols->record = record;
    script_lines_select(&symbols->scripts, record);
}

static struct file *file_of(struct symbols *symbols, size_t module)
{
    if (module >= symbols->record->module_count)
        return &symbols->no_file;
    if (symbols->selected[module])
        return symbols->selected[module];

    const struct stack_module *loaded = &symbols->record->modules[module];
    const bool runs_python = symbols->record->function_count > 0;
    uint64_t key = map_mix_text(map_mix_text(runs_python, loaded->path), loaded->build_id);
    struct file *file = map_get(&symbols->files, key);
    if (!file) {
        file = xcalloc(1, sizeof *file);
        file->object = object_open(loaded, symbols->debuginfod);
        if (runs_python)
            object_join_python(file->object);
        map_put(&symbols->files, key, file);
        map_put(&symbols->by_name, map_mix_text(0, object_module(file->object)->name), file);
    }
    return symbols->selected[module] = file;
}

static const char *keep(struct place *place, char *text)
{
    if (text)
        string_list_take(&place->strings, text);
    return text;
}

static void name_frame(struct place *place, size_t index, const struct source_position *position)
{
    struct frame *frame = &place->frames[index];
    struct string_list *symbols = &place->symbols[index];
    const char *linked = position->linkage_name ? position->linkage_name : position->name;

    if (symbols->count == 0 && linked)
        string_list_add(symbols, linked);
    if (symbols->count > 0)
        frame->function = keep(place, name_preferred(symbols, position->name));
    /* valgrind knows an inlined function by its plain name. */
    if (position->name && !string_list_contains(symbols, position->name))
        string_list_add(symbols, position->name);

    frame->symbols = symbols->count ? (const char *const *)symbols->items : no_symbols;
    frame->file = keep(place, position->file);
    frame->line = position->line;
}

static struct place *place_new(struct object *object, uint64_t address, size_t count)
{
    struct place *place = xcalloc(1, sizeof *place);

    place->count = count;
    place->frames = xcalloc(count, sizeof *place->frames);
    place->symbols = xcalloc(count, sizeof *place->symbols);
    for (size_t i = 0; i < count; i++)
        place->frames[i] = (struct frame){.kind = i + 1 < count ? FRAME_INLINED : FRAME_CALL,
                                          .module = object ? object_module(object) : NULL,
                                          .offset = address,
                                          .symbols = no_symbols};
    return place;
}

static struct place *look_up(struct object *object, uint64_t address, enum trace_detail detail)
{
    if (!object || detail == TRACE_MODULES)
        return place_new(object, address, 1);

    struct source_position *positions = NULL, unknown = {0};
    size_t count = detail >= TRACE_LINES ? object_locate(object, address, &positions) : 0;
    struct place *place = place_new(object, address, count ? count : 1);

    place->start = object_function_at(object, address, &place->symbols[place->count - 1]);
    for (size_t i = 0; i < place->count; i++)
        name_frame(place, i, count ? &positions[i] : &unknown);
    place->target = object_call_target(object, address + 1);
    free(positions);
    return place;
}

static struct place *place_at(struct file *file, uint64_t address, enum trace_detail detail)
{
    struct place *place = map_get(&file->places[detail], address);

    if (!place) {
        place = look_up(file->object, address, detail);
        map_put(&file->places[detail], address, place);
    }
    return place;
}

static struct place *allocator_new(const char *symbol)
{
    struct place *place = place_new(NULL, 0, 1);

    string_list_add(place->symbols, symbol);
    name_frame(place, 0, &(struct source_position){0});
    return place;
}

static bool starts_function(struct object *object, uint64_t address)
{
    struct string_list unused = {0};
    bool starts = address && object_function_at(object, address, &unused) == address;

    string_list_free(&unused);
    return starts;
}

/* The frames of a function that jumped away, with a line if there is only one such jump in it. */
static struct place *tail_caller_new(struct object *object, uint64_t start,
                                     enum trace_detail detail)
{
    if (!starts_function(object, start))
        return NULL;

    const bool wants_line = detail >= TRACE_LINES && !object_module(object)->is_runtime;
    const uint64_t jump = wants_line ? object_sole_tail_call(object, start) : 0;
    struct place *place =
        jump ? look_up(object, jump, detail) : look_up(object, start, TRACE_FUNCTIONS);
    for (size_t i = 0; i < place->count; i++)
        place->frames[i].kind = FRAME_TAIL_CALLED;
    return place;
}

/* One frame of a stack, on the way to a trace. */
struct call {
    struct object *object;
    struct place *place;
    enum trace_detail detail;
};

static uint64_t export_of(struct object *object, const char *symbol)
{
    return object ? object_find_export(object, symbol) : 0;
}

/* `likely` is the module where the call ended up. */
static struct place *find_callee(struct symbols *symbols, struct call call, struct object *likely)
{
    const struct call_target target = call.place->target;

    if (!target.import)
        return tail_caller_new(call.object, target.address, call.detail);
    if (name_is_allocator(target.import))
        return allocator_new(target.import);

    struct object *owner = export_of(call.object, target.import) ? call.object : likely;
    for (size_t i = 0; !export_of(owner, target.import) && i < symbols->record->module_count; i++)
        owner = file_of(symbols, i)->object;
    return tail_caller_new(owner, export_of(owner, target.import), call.detail);
}

static const struct frame *outermost(const struct place *place)
{
    return &place->frames[place->count - 1];
}

/* What was called, unless that is the function that was found running in the inner frame. */
static const struct place *missing_callee(struct symbols *symbols, struct call call,
                                          struct call inner)
{
    struct place *place = call.place;
    const char *import = place->target.import;

    if (inner.place &&
        (import ? string_list_contains(&inner.place->symbols[inner.place->count - 1], import)
                : inner.object == call.object && inner.place->start == place->target.address))
        return NULL;
    if (!place->target_sought) {
        place->callee = find_callee(symbols, call, inner.object);
        place->target_sought = true;
    }

    /* A compiler's pieces of one function have one name. */
    const char *running = inner.place ? outermost(inner.place)->function : NULL;
    const char *called = place->callee ? outermost(place->callee)->function : NULL;
    return called && (!running || strcmp(running, called) != 0) ? place->callee : NULL;
}

/* A program's stack ends with two frames of glibc and _start, and a thread's with two of glibc. */
static bool is_start_up(const struct stack *stack, size_t index)
{
    return index > 0 && stack->frame_count - index <= 3;
}

static enum trace_detail detail_of_frame(const struct object *object, bool start_up,
                                         enum trace_detail wanted)
{
    const struct module *module = object ? object_module(object) : NULL;

    if (!module || (wanted == TRACE_MODULES && !module->is_program))
        return TRACE_MODULES;
    if (module->is_runtime && start_up)
        return wanted == TRACE_ALL ? TRACE_FUNCTIONS : TRACE_MODULES;
    if (wanted <= TRACE_FUNCTIONS || (wanted == TRACE_LINES && module->is_runtime))
        return TRACE_FUNCTIONS;
    return TRACE_LINES;
}

static void append(struct trace *trace, const struct frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trace->frames = array_extend(trace->frames, trace->count, sizeof(const struct frame *));
        trace->frames[trace->count++] = &frames[i];
    }
}

/* Where a script's lines say what the interpreter does, its own frames add nothing. */
static void fold_interpreter(struct trace *trace)
{
    size_t kept = 0;

    for (size_t i = 0; i < trace->count; i++) {
        const struct module *module = trace->frames[i]->module;
        if (!module || !module->is_interpreter)
            trace->frames[kept++] = trace->frames[i];
        else if (i == 0)
            trace->allocator = NULL;
    }
    trace->count = kept;
}

struct trace symbols_trace(struct symbols *symbols, const struct stack *stack,
                           enum trace_detail detail)
{
    struct trace trace = {0};
    struct call inner = {0};
    bool has_script = false;

    for (size_t i = 0; i < stack->frame_count; i++) {
        if (stack->frames[i].module == STACK_IN_SCRIPT) {
            append(&trace, script_lines_frame(&symbols->scripts, stack->frames[i].address), 1);
            has_script = true;
            inner = (struct call){0};
            continue;
        }

        struct file *file = file_of(symbols, stack->frames[i].module);
        struct call call = {file->object, NULL,
                            detail_of_frame(file->object, is_start_up(stack, i), detail)};
        call.place = place_at(file, stack->frames[i].address - 1, call.detail);

        const struct place *callee =
            detail > TRACE_MODULES ? missing_callee(symbols, call, inner) : NULL;
        if (callee && !name_is_allocator(outermost(callee)->symbols[0]))
            append(&trace, callee->frames, callee->count);
        else if (callee && i == 0)
            trace.allocator = outermost(callee);
        append(&trace, call.place->frames, call.place->count);
        inner = call;
    }
    if (has_script && detail != TRACE_ALL)
        fold_interpreter(&trace);
    return trace;
}

const struct stack_record *symbols_selected(const struct symbols *symbols)
{
    return symbols->record;
}

const struct module *symbols_module(struct symbols *symbols, struct stack_frame frame)
{
    if (frame.module == STACK_IN_SCRIPT)
        return script_lines_module(&symbols->scripts, frame.address);

    const struct object *object = file_of(symbols, frame.module)->object;
    return object ? object_module(object) : NULL;
}

struct variable symbols_variable(struct symbols *symbols, struct stack_frame frame)
{
    struct object *object = file_of(symbols, frame.module)->object;
    struct variable variable = {.offset = frame.address - 1};

    if (object) {
        const char *symbol = object_variable_at(object, &variable.offset);
        variable.module = object_module(object);
        variable.name = symbol ? name_readable(symbol) : NULL;
    }
    return variable;
}

uint64_t symbols_stack_key(struct symbols *symbols, const struct stack *stack)
{
    uint64_t key = 0;

    for (size_t i = 0; i < stack->frame_count; i++) {
        const struct stack_frame frame = stack->frames[i];
        if (frame.module == STACK_IN_SCRIPT)
            key = map_mix(key, (uintptr_t)script_lines_frame(&symbols->scripts, frame.address));
        else
            key = map_mix(map_mix(key, (uintptr_t)file_of(symbols, frame.module)), frame.address);
    }
    return key;
}

const struct module *symbols_module_named(const struct symbols *symbols, const char *name)
{
    const struct file *file = map_get(&symbols->by_name, map_mix_text(0, name));

    return file ? object_module(file->object) : NULL;
}
