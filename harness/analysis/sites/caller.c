#include "analysis/sites/caller.h"

#include "model/libraries.h"
#include "support/memory.h"
#include "support/text.h"
#include "symbols/python_files.h"

#include <string.h>

static bool is_standard_cxx(const char *symbol)
{
    /* std::, its abbreviations for allocator and string, and __gnu_cxx:: */
    static const char *const prefixes[] = {"St", "NSt", "NKSt", "NSa", "NSs", "N9__gnu_cxx"};

    for (size_t i = 0; text_starts_with(symbol, "_Z") && i < COUNT_OF(prefixes); i++)
        if (text_starts_with(symbol + 2, prefixes[i]))
            return true;
    return false;
}

bool frame_is_plumbing(const struct frame *frame)
{
    if (!frame->module || frame->module->is_runtime)
        return true;
    if (frame->symbols[0] &&
        (is_standard_cxx(frame->symbols[0]) || strcmp(frame->symbols[0], "_start") == 0))
        return true;

    /* Cython's helpers, of which every module may use the first that was loaded. */
    if (frame->symbols[0] && text_starts_with(frame->symbols[0], "__Pyx_"))
        return true;

    const char *header = frame->file ? strstr(frame->file, "/include/") : NULL;
    return header && (strstr(header, "/c++/") || strstr(header, "/bits/"));
}

/* A function that allocates whatever it is asked for says nothing about the cause. */
static bool is_wrapper(const struct trace *trace, size_t index)
{
    /* The look of a name alone is trusted only within a library. */
    static const char *const lookalikes[] = {"*_malloc",        "*_calloc",  "*_realloc",
                                             "*_strdup",        "*_strndup", "*_memalign",
                                             "*_aligned_alloc", NULL};
    const struct frame *frame = trace->frames[index];

    FOR_EACH_LIBRARY (library)
        if (words_match(library->wrappers, frame->function))
            return true;
    return !frame->module->is_program && index + 1 < trace->count &&
           trace->frames[index + 1]->module == frame->module &&
           words_match(lookalikes, frame->function);
}

/* In a stripped library, a wrapper's own helpers are the nameless frames within it. */
static size_t skip_allocators(const struct trace *trace)
{
    size_t first = 0;

    for (size_t i = 0; i < trace->count; i++) {
        const struct frame *frame = trace->frames[i];
        if (frame->module != trace->frames[first]->module)
            break;
        if (frame_is_plumbing(frame) || is_wrapper(trace, i))
            first = i + 1;
        else if (frame->function)
            break;
    }
    return first < trace->count ? first : 0;
}

/* What the table of libraries says of a module. */
struct module_kind {
    const struct library_spec *library; /* NULL if it is not known */
    bool is_main;
};

static struct module_kind kind_of(const char *module)
{
    struct module_kind kind = {0};

    kind.library = library_of_module(module, &kind.is_main);
    return kind;
}

static bool is_binding(struct module_kind kind)
{
    return kind.library && kind.library->is_binding;
}

/* The archive that a function in the program must have come from, or NULL. */
static const char *archive_by_function(const char *function)
{
    FOR_EACH_LIBRARY (library)
        if (library->archive &&
            words_match((const char *[]){library->archive_functions, NULL}, function))
            return library->archive;
    return NULL;
}

/* The state of a walk from the outermost frame inwards. */
struct walk {
    struct blame blame;
    size_t caller;                           /* an index; the trace's length if there is none */
    size_t entries[LONGEST_CHAIN];           /* likewise, for each link */
    struct module_kind kinds[LONGEST_CHAIN]; /* of the module that names each link */
    bool in_archive, under_script;
};

static void set_link(struct walk *walk, size_t link, const char *library, struct module_kind kind)
{
    walk->blame.chain[link].library = library;
    walk->kinds[link] = kind;
}

/* A chain that is too long loses its middle: the ends matter most. */
static void add_link(struct walk *walk, size_t index, const char *library, struct module_kind kind)
{
    size_t *length = &walk->blame.chain_length;

    *length += *length < LONGEST_CHAIN;
    set_link(walk, *length - 1, library, kind);
    walk->entries[*length - 1] = index;
}

static bool same_file(const struct frame *a, const struct frame *b)
{
    return a->file && b->file && strcmp(a->file, b->file) == 0;
}

static void enter_program(struct walk *walk, const struct trace *trace, size_t index)
{
    const struct frame *frame = trace->frames[index];
    const bool callers_own =
        walk->caller < trace->count && same_file(frame, trace->frames[walk->caller]);
    const char *archive = callers_own ? NULL : archive_by_function(frame->function);

    if (walk->in_archive && !callers_own) {
        walk->blame.chain_length = 1;
        return;
    }
    walk->blame.chain_length = 0;
    walk->in_archive = archive;
    if (archive)
        add_link(walk, index, archive, kind_of(archive));
    else
        walk->caller = index;
}

static void enter_library(struct walk *walk, const struct module *module, size_t index)
{
    const bool is_pythons =
        module->is_script || (walk->under_script && python_file_is_extension(module->name));
    const char *name = module->package ? module->package : module->name;
    const struct module_kind kind =
        is_pythons ? (struct module_kind){library_named("python"), false} : kind_of(module->name);
    const size_t length = walk->blame.chain_length;

    /* More of the same library, or a call back into one that is further out. */
    for (size_t link = 0; link < length; link++) {
        if (strcmp(walk->blame.chain[link].library, name) != 0 &&
            (!kind.library || is_binding(kind) || walk->kinds[link].library != kind.library))
            continue;
        if (kind.is_main && !walk->kinds[link].is_main)
            set_link(walk, link, name, kind);
        walk->blame.chain_length = link + 1;
        return;
    }

    const struct library_spec *outer = length > 0 ? walk->kinds[length - 1].library : NULL;
    if (!outer || !outer->owns_callees || kind.library)
        add_link(walk, index, name, kind);
}

/* Code that was compiled from a string, as for a dataclass, is a program only by itself. */
static bool is_passed_over(const struct walk *walk, const struct trace *trace,
                           const struct frame *frame)
{
    if (frame_is_plumbing(frame))
        return true;
    if (!frame->module->is_generated)
        return false;
    return walk->caller < trace->count && trace->frames[walk->caller]->kind == FRAME_SCRIPT
               ? !trace->frames[walk->caller]->module->is_generated
               : walk->blame.chain_length > 0;
}

static bool is_decorators(const struct frame *frame)
{
    static const char *const names[] = {"*<locals>*",   "*wrapper", "*wrapped",
                                        "*_vectorcall", "__pyx_*",  NULL};

    return !frame->function || words_match(names, frame->function);
}

/* As __setitem__() does to create(), in one class. */
static bool delegates(const struct frame *method, const struct frame *callee)
{
    const char *dot = strrchr(method->function, '.');
    const size_t class = dot ? (size_t)(dot + 1 - method->function) : 0;

    return method->kind == FRAME_SCRIPT && callee->module == method->module &&
           text_starts_with(method->function + class, "__") &&
           strncmp(method->function, callee->function, class) == 0 &&
           callee->function[class] != '_';
}

/* The function of a package that its user would know. `end` is where the next link starts. */
static size_t known_entry(const struct trace *trace, size_t entry, size_t end)
{
    size_t known = entry;

    while (known > end &&
           (is_decorators(trace->frames[known]) || frame_is_plumbing(trace->frames[known])))
        known--;
    if (is_decorators(trace->frames[known]) || frame_is_plumbing(trace->frames[known]))
        return entry;
    return known > end && delegates(trace->frames[known], trace->frames[known - 1]) ? known - 1
                                                                                    : known;
}

static void name_entries(struct walk *walk, const struct trace *trace)
{
    struct blame *blame = &walk->blame;

    for (size_t link = 0; link < blame->chain_length; link++) {
        const size_t end =
            link + 1 < blame->chain_length ? walk->entries[link + 1] + 1 : blame->first;
        const size_t entry = walk->entries[link];
        blame->chain[link].entry =
            trace->frames[is_binding(walk->kinds[link]) ? known_entry(trace, entry, end) : entry];
    }
}

/* An array that a package asks NumPy for is that package's, like a list. */
static void pass_over_container(struct walk *walk, const struct trace *trace)
{
    struct blame *blame = &walk->blame;
    const size_t last = blame->chain_length - 1;

    if (blame->chain_length < 2 || !is_binding(walk->kinds[last - 1]) ||
        !words_match(walk->kinds[last - 1].library->containers, blame->chain[last].library))
        return;
    blame->chain_length--;
    blame->first = walk->entries[last] + 1;
    while (frame_is_plumbing(trace->frames[blame->first]))
        blame->first++;
}

/* A script's H5Dread is the call to name, and not the interpreter's way to it. */
static void count_bindings_as_caller(struct walk *walk, const struct trace *trace)
{
    struct blame *blame = &walk->blame;
    size_t dropped = 0;

    for (size_t link = 0; link + 1 < blame->chain_length; link++)
        if (is_binding(walk->kinds[link]) && !is_binding(walk->kinds[link + 1]))
            dropped = link + 1;
    if (dropped == 0)
        return;
    if (walk->caller == trace->count || trace->frames[walk->caller]->kind != FRAME_SCRIPT)
        walk->caller = walk->entries[dropped] + 1;
    blame->chain_length -= dropped;
    memmove(blame->chain, blame->chain + dropped, blame->chain_length * sizeof *blame->chain);
}

/* A function that jumped into the library may have no line, while the call that led to it has. */
static void prefer_caller_with_line(struct walk *walk, const struct trace *trace)
{
    if (walk->blame.chain_length == 0 || walk->caller + 1 >= trace->count)
        return;

    const struct frame *caller = trace->frames[walk->caller];
    if (caller->kind == FRAME_TAIL_CALLED && !caller->file && trace->frames[walk->caller + 1]->file)
        walk->caller++;
}

struct blame blame_trace(const struct trace *trace)
{
    struct walk walk = {.blame.first = skip_allocators(trace), .caller = trace->count};
    struct blame *blame = &walk.blame;
    const struct module *previous = NULL;

    if (trace->count == 0)
        return *blame;
    for (size_t i = trace->count; i-- > blame->first;) {
        const struct frame *frame = trace->frames[i];
        walk.under_script |= frame->kind == FRAME_SCRIPT;
        if (is_passed_over(&walk, trace, frame))
            continue;
        if (frame->module->is_program)
            enter_program(&walk, trace, i);
        else if (frame->module != previous)
            enter_library(&walk, frame->module, i);
        previous = frame->module;
    }
    pass_over_container(&walk, trace);
    name_entries(&walk, trace);
    blame->is_in_binding =
        blame->chain_length > 0 && is_binding(walk.kinds[blame->chain_length - 1]);
    count_bindings_as_caller(&walk, trace);
    prefer_caller_with_line(&walk, trace);

    const struct module *innermost = trace->frames[blame->first]->module;
    blame->caller = walk.caller < trace->count ? trace->frames[walk.caller] : NULL;
    if (blame->chain_length > 0) {
        blame->library = blame->chain[blame->chain_length - 1].library;
        blame->entry = blame->chain[0].entry;
    } else if (blame->caller) {
        blame->library = blame->caller->module->name;
        blame->entry = walk.caller > 0 ? trace->frames[walk.caller - 1] : trace->allocator;
    } else if (innermost) {
        blame->library = innermost->name;
    }
    return *blame;
}
