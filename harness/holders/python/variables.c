#include "holders/python/variables.h"

#include "holders/python/members.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_CHAIN = 5, MOST_THREADS = 4096, MOST_FRAMES = 2048 };

/* Where variables are defined. Its texts are str objects. */
struct scope {
    uint64_t file;
    uint64_t name; /* of the class or the function; 0 for a module */
    bool is_function;
    bool is_users;
};

struct python_variable {
    struct scope scope;
    struct member member;
    uint32_t parent;    /* whose attribute it is, if it is named after that; else 0 */
    uint32_t depth;     /* of attributes */
    uint64_t container; /* the file of the outermost class in that chain, or 0 */
};

struct python_module {
    uint64_t dictionary, name_hash;
    struct scope scope;
};

struct finder {
    struct graph *graph;
    struct python_heap *heap;
    struct members members;
    ARRAY_OF(struct python_module) modules;
    struct scope *class_scopes; /* by type, once asked for */
    bool *is_opened;            /* by block */
    size_t next;                /* the first variable whose attributes have not been added */
};

static uint64_t hash_string(struct python_heap *heap, uint64_t string)
{
    char text[LOOK_NAME_SIZE];
    uint64_t hash = 0;

    python_read_string(heap, string, text, sizeof text);
    for (const char *next = text; *next; next++)
        hash = (hash ^ (unsigned char)*next) * UINT64_C(0x100000001b3);
    return hash;
}

/* This only orders and names the roots. The command decides whose a file is. */
static bool is_users_file(struct python_heap *heap, uint64_t file)
{
    char path[LOOK_NAME_SIZE];

    python_read_string(heap, file, path, sizeof path);
    return !strstr(path, "-packages/") && !strstr(path, "/python3.") && !strstr(path, "<frozen ");
}

/* One that has no file goes by its name, as __main__ does under -c. */
static void add_module(struct finder *finder, uint64_t module)
{
    struct python_heap *heap = finder->heap;
    const uint64_t dictionary = python_word(heap, module + OBJECT_HEADER_SIZE);
    char text[16];

    members_of_dictionary(&finder->members, heap, dictionary);
    const uint64_t name = members_find(&finder->members, heap, "__name__");
    const uint64_t file = members_find(&finder->members, heap, "__file__");
    python_read_string(heap, name, text, sizeof text);

    const bool has_file = hash_string(heap, file) != 0;
    const bool is_users = has_file ? is_users_file(heap, file) : strcmp(text, "__main__") == 0;
    APPEND(finder->modules,
           (struct python_module){dictionary, hash_string(heap, name),
                                  .scope = {has_file ? file : name, .is_users = is_users}});
}

/* It leaves the class's own members in the finder. */
static struct scope scope_of_class(struct finder *finder, uint64_t class)
{
    struct python_heap *heap = finder->heap;
    struct scope scope = {0};

    members_of_dictionary(&finder->members, heap, python_word(heap, class + TYPE_DICTIONARY));
    const uint64_t name = members_find(&finder->members, heap, "__module__");
    const uint64_t name_hash = hash_string(heap, name);
    EACH (module, finder->modules)
        if (module->name_hash == name_hash)
            scope = module->scope;
    scope.file = scope.file ? scope.file : name;
    scope.name = python_word(heap, class + heap->layout->object.class_keys - WORD);
    return scope;
}

/* One for each of the finder's members, like the pattern. */
static void add_variables(struct finder *finder, struct python_variable pattern)
{
    struct graph *graph = finder->graph;
    uint32_t block;

    effort_step(graph->python_variables.count);
    EACH (member, finder->members.all) {
        struct python_object value = python_object_at(finder->heap, member->value, &block);
        if (value.type && value.type->kind == OBJECT_CELL)
            value = python_object_at(finder->heap,
                                     python_word(finder->heap, value.address + OBJECT_HEADER_SIZE),
                                     &block);
        if (!value.type || value.type->kind == OBJECT_MODULE)
            continue;

        pattern.member = (struct member){member->name, value.address, member->is_slot};
        APPEND(graph->roots,
               (struct root){graph->python_variables.count,
                             {block, false},
                             .kind = pattern.scope.is_function ? ROOT_PYTHON_LOCAL : ROOT_PYTHON});
        APPEND(graph->python_variables, pattern);
    }
}

/* An attribute of the user's own class is Class.name; one of a library's follows its variable. */
static void add_attributes(struct finder *finder, uint32_t index)
{
    const struct python_variable owner = finder->graph->python_variables.items[index];
    uint32_t block;
    const struct python_object object = python_object_at(finder->heap, owner.member.value, &block);

    if (!(object.type->flags & TYPE_IS_CLASS) || object.type->kind != OBJECT_OTHER ||
        owner.depth == LONGEST_CHAIN || finder->is_opened[block])
        return;
    finder->is_opened[block] = true;

    struct scope *class = &finder->class_scopes[object.type - finder->heap->types.items];
    if (!class->name)
        *class = scope_of_class(finder, object.type->address);
    members_of_instance(&finder->members, finder->heap, object);
    if (class->is_users)
        add_variables(finder, (struct python_variable){*class, .depth = owner.depth + 1});
    else
        add_variables(finder, (struct python_variable){
                                  owner.scope, .parent = index, .depth = owner.depth + 1,
                                  .container = owner.container ? owner.container : class->file});
}

static void add_new_attributes(struct finder *finder)
{
    for (; finder->next < finder->graph->python_variables.count; finder->next++)
        add_attributes(finder, (uint32_t)finder->next);
}

static void add_globals(struct finder *finder, bool users)
{
    EACH (module, finder->modules) {
        if (module->scope.is_users == users) {
            members_of_dictionary(&finder->members, finder->heap, module->dictionary);
            add_variables(finder, (struct python_variable){.scope = module->scope});
        }
    }
    add_new_attributes(finder);
}

static void add_class_attributes(struct finder *finder)
{
    for (uint32_t block = 0; block < finder->graph->blocks.all.count; block++) {
        const struct python_object object = python_object_in(finder->heap, block);
        if (object.type && object.type->kind == OBJECT_CLASS)
            add_variables(
                finder, (struct python_variable){.scope = scope_of_class(finder, object.address)});
    }
    add_new_attributes(finder);
}

static void add_threads_locals(struct finder *finder, uint64_t thread, bool users)
{
    struct python_heap *heap = finder->heap;
    const struct python_layout *layout = heap->layout;
    uint64_t frame = python_word(heap, thread + layout->thread.frame);
    uint32_t block;

    if (layout->thread.through >= 0)
        frame = python_word(heap, frame + (uint64_t)layout->thread.through);
    for (int depth = 0; frame && depth < MOST_FRAMES; depth++) {
        const bool runs_no_code =
            layout->frame.call_mark == CALL_HAS_OWN_FRAME &&
            (uint8_t)python_word(heap, frame + layout->frame.mark) >= FRAME_OWNED_BY_C;
        const struct python_object code =
            python_object_at(heap, python_word(heap, frame + layout->frame.code), &block);

        if (code.type && !runs_no_code) {
            const uint64_t file = python_word(heap, code.address + layout->code.file);
            const struct scope scope = {file, python_word(heap, code.address + layout->code.name),
                                        true, is_users_file(heap, file)};
            members_of_frame(&finder->members, heap, frame, code.address);
            if (scope.is_users == users)
                add_variables(finder, (struct python_variable){.scope = scope});
        }
        frame = python_word(heap, frame + layout->frame.caller);
    }
}

static void add_running_locals(struct finder *finder, bool users)
{
    uint64_t thread = finder->heap->target->request.python.first_thread;

    for (int count = 0; thread && count < MOST_THREADS; count++) {
        add_threads_locals(finder, thread, users);
        thread = python_word(finder->heap, thread + THREAD_NEXT);
    }
    add_new_attributes(finder);
}

/* Of two roots that are equally near, the first wins: a script may import a package's variable. */
void python_add_roots(struct graph *graph)
{
    struct finder finder = {.graph = graph, .heap = &graph->python, .next = 1};

    finder.class_scopes = effort_allocate(graph->python.types.count, sizeof *finder.class_scopes);
    finder.is_opened = effort_allocate(graph->blocks.all.count, sizeof *finder.is_opened);
    APPEND(graph->python_variables, (struct python_variable){.depth = 0});
    for (uint32_t block = 0; block < graph->blocks.all.count; block++) {
        const struct python_object object = python_object_in(finder.heap, block);
        if (object.type && object.type->kind == OBJECT_MODULE)
            add_module(&finder, object.address);
        /* So that cyclic garbage, which will be freed, does not look lost. */
        if (object.type && object.type->flags & TYPE_IS_COLLECTED)
            APPEND(graph->roots, (struct root){0, {block, false}, .kind = ROOT_COLLECTOR});
    }
    add_globals(&finder, false);
    add_globals(&finder, true);
    add_class_attributes(&finder);
    add_running_locals(&finder, true);
    add_running_locals(&finder, false);
}

static void append_name(char *name, const char *part)
{
    const size_t length = strlen(name);

    snprintf(name + length, LOOK_NAME_SIZE - length, "%s%.200s", length ? "." : "", part);
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes LONGEST_CHAIN deep */
static void append_variable(struct graph *graph, const struct python_variable *variable, char *name)
{
    char part[LOOK_NAME_SIZE] = "";

    if (variable->parent)
        append_variable(graph, &graph->python_variables.items[variable->parent], name);
    if (variable->member.is_slot)
        python_read(&graph->python, variable->member.name, part, sizeof part - 1);
    else
        python_read_string(&graph->python, variable->member.name, part, sizeof part);
    append_name(name, part);
}

void python_name_root(struct graph *graph, uint64_t place, struct look_names *names)
{
    const struct python_variable *variable = &graph->python_variables.items[place];
    struct python_heap *heap = &graph->python;

    *names = (struct look_names){.file = ""};
    python_read_string(heap, variable->scope.file, names->file, LOOK_NAME_SIZE);
    python_read_string(heap, variable->container, names->container, LOOK_NAME_SIZE);
    python_read_string(heap, variable->scope.name,
                       variable->scope.is_function ? names->function : names->variable,
                       LOOK_NAME_SIZE);
    append_variable(graph, variable, names->variable);
}
