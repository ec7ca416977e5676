#include "probes/python/frames.h"

#include "model/python_strings.h"
#include "probes/python/allocators.h"
#include "probes/python/free_lists.h"
#include "tracker/probe.h"
#include "tracker/stacks/memo.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_FRAMES = 2048, DEATH_SLOTS = 4096, LONGEST_FILE = 1024, LONGEST_NAME = 256 };

#define FIELD(type, object, offset) (*(type *)((const char *)(object) + (offset)))

static struct {
    const void *(*this_thread)(void);
    int (*is_finalizing)(void);
    int (*line_at)(const void *code, int offset);
    void (*free_code)(void *code);
} python;

static const struct python_layout *layout;
static struct memo *lines;

/* New code often takes the address of code that was freed, so its count is part of every key. */
static uint32_t deaths[DEATH_SLOTS];

static ALWAYS_INLINE uint32_t *deaths_at(const void *code)
{
    return &deaths[(uintptr_t)code / 16 % DEATH_SLOTS];
}

static void free_code(void *code)
{
    STORE(*deaths_at(code), LOAD(*deaths_at(code)) + 1);
    python.free_code(code);

    /* This is first called as Python starts, and with the GIL. */
    allocators_replace_malloc();
    free_lists_turn_off();
}

/* Those that take a layout are compiled for each version, with its offsets as constants. */

static ALWAYS_INLINE const void *innermost_in(const struct python_layout *known)
{
    const void *thread = python.this_thread();
    const void *frame = thread ? FIELD(const void *, thread, known->thread.frame) : NULL;

    /* After the read, for by then the state of a daemon thread may have been freed. */
    if (!frame || python.is_finalizing())
        return NULL;
    return known->thread.through < 0 ? frame : FIELD(const void *, frame, known->thread.through);
}

static ALWAYS_INLINE const void *code_of(const struct python_layout *known, const void *frame)
{
    return (const void *)(FIELD(uintptr_t, frame, known->frame.code) & ~(uintptr_t)REFERENCE_TAGS);
}

static ALWAYS_INLINE intptr_t instruction_of(const struct python_layout *known, const void *frame)
{
    return known->frame.index_unit ? FIELD(int, frame, known->frame.instruction)
                                   : FIELD(intptr_t, frame, known->frame.instruction);
}

static ALWAYS_INLINE uint64_t key_of(const void *code, intptr_t instruction)
{
    return memo_mix(0, (uintptr_t)code) + (uint64_t)instruction +
           ((uint64_t)LOAD(*deaths_at(code)) << 47);
}

static ALWAYS_INLINE bool runs_no_code(const struct python_layout *known, const void *frame)
{
    return known->frame.call_mark == CALL_HAS_OWN_FRAME &&
           FIELD(char, frame, known->frame.mark) >= FRAME_OWNED_BY_C;
}

/*
 * A function that calls itself from two lines has 2^depth stacks. So those lines are left out of
 * the hash, and the first stack that is seen stands for all of its depth.
 */
static ALWAYS_INLINE uint64_t position_in(const struct python_layout *known, uint64_t key)
{
    const void *frame = innermost_in(known), *callee = NULL;

    if (!frame)
        return 0;
    key = memo_mix(0, key);
    for (int depth = 0; frame && depth < MOST_FRAMES; depth++) {
        if (!runs_no_code(known, frame)) {
            const void *code = code_of(known, frame);
            key = memo_mix(key, code == callee ? 1 : key_of(code, instruction_of(known, frame)));
            callee = code;
        }
        frame = FIELD(const void *, frame, known->frame.caller);
    }
    return key;
}

#define POSITION(minor)                                                                            \
    static uint64_t position_##minor(uint64_t key)                                                 \
    {                                                                                              \
        return position_in(python_layout_of(minor), key);                                          \
    }
POSITION(9)
POSITION(10)
POSITION(11)
POSITION(12)
POSITION(13)
POSITION(14)
POSITION(15)

static uint64_t (*const positions[])(uint64_t) = {
    position_9, position_10, position_11, position_12, position_13, position_14, position_15};
_Static_assert(sizeof positions / sizeof *positions == PYTHON_NEWEST - PYTHON_OLDEST + 1,
               "each version has its own");

static const void *innermost(void)
{
    return innermost_in(layout);
}

/* Tracebacks leave out the machinery of imports, and the stub through which 3.13 calls __init__. */
static uint32_t function_of(const void *code, bool *imports)
{
    const char *file = FIELD(const char *, code, layout->code.file);
    const char *name = FIELD(const char *, code, layout->code.name);
    char file_text[LONGEST_FILE], name_text[LONGEST_NAME];
    static const char importer[] = "<frozen importlib._bootstrap";

    python_string_copy(layout, file, file_text, sizeof file_text);
    python_string_copy(layout, name, name_text, sizeof name_text);
    *imports = strncmp(file_text, importer, sizeof importer - 1) == 0;
    if (*imports || strcmp(file_text, "__init__") == 0)
        return 0;
    return memslope_probe_function(file_text, name_text);
}

/* An instruction that has no line, as in a function's prologue, gets that of the `def`. */
static uint32_t line_of(const void *code, intptr_t instruction)
{
    const intptr_t offset = layout->frame.index_unit
                                ? instruction * layout->frame.index_unit
                                : instruction - ((intptr_t)code + layout->code.size);
    const int line = python.line_at(code, (int)offset);

    return (uint32_t)(line > 0 ? line : python.line_at(code, -1));
}

enum { IN_IMPORTER = 1 }; /* a place that has no function */

static const void *read_frame(const void *frame, struct script_frame *read)
{
    const void *caller = FIELD(const void *, frame, layout->frame.caller);

    if (runs_no_code(layout, frame)) {
        *read = (struct script_frame){.ends_call = caller || !layout->frame.has_base};
        return caller;
    }

    const void *code = code_of(layout, frame);
    const intptr_t instruction = instruction_of(layout, frame);
    const uint64_t key = memo_mix(0, key_of(code, instruction));
    uint64_t place;
    if (!memo_find(lines, key, &place)) {
        bool imports;
        place = function_of(code, &imports);
        place = place ? place << 32 | line_of(code, instruction) : imports ? IN_IMPORTER : 0;
        memo_add(lines, key, place);
    }
    *read = (struct script_frame){(uint32_t)(place >> 32), (uint32_t)place,
                                  layout->frame.call_mark == CALL_PER_FRAME ||
                                      (layout->frame.call_mark == CALL_FLAGS_FIRST_FRAME &&
                                       FIELD(bool, frame, layout->frame.mark)),
                                  place == IN_IMPORTER};
    return caller;
}

bool frames_start(int minor, bool is_early, struct interpreter *interpreter)
{
    char *code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");

    layout = python_layout_of(minor);
    python.this_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    python.is_finalizing = dlsym(RTLD_DEFAULT, minor < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing");
    python.line_at = dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
    if (!code_type || !python.this_thread || !python.is_finalizing || !python.line_at ||
        FIELD(size_t, code_type, TYPE_BASIC_SIZE) != layout->code.size ||
        !(lines = memslope_probe_allocate(sizeof *lines)) ||
        !allocators_start(python.is_finalizing, is_early))
        return false;

    free_lists_prepare(layout);

    void (**deallocator)(void *) = (void (**)(void *))(code_type + TYPE_DEALLOCATOR);
    python.free_code = *deallocator;
    *deallocator = free_code;

    interpreter->position = positions[minor - PYTHON_OLDEST];
    interpreter->innermost = innermost;
    interpreter->read_frame = read_frame;
    return true;
}
