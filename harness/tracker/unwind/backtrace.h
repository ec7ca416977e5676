/* One stack, as an unwinder finds it. */
#ifndef MEMSLOPE_BACKTRACE_H
#define MEMSLOPE_BACKTRACE_H

#include "tracker/unwind/modules.h"

#include <string.h>

enum {
    MAX_DEPTH = 2048,   /* an unwind stops here */
    INNER_FRAMES = 192, /* of a deeper stack than both together, these are kept */
    OUTER_FRAMES = 64,
    MAX_FRAMES = INNER_FRAMES + OUTER_FRAMES,
};

/* A frame is a module's id above an address in its file, or with id 0 in the process. */
enum { FRAME_ADDRESS_BITS = 48 };

static inline uint64_t frame_address(uint64_t frame)
{
    return frame & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1);
}

static inline uint32_t frame_module_id(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

static inline uint64_t frame_at(const struct module *module, uintptr_t address)
{
    if (!module)
        return frame_address(address);
    return (uint64_t)module->id << FRAME_ADDRESS_BITS | frame_address(address - module->bias);
}

struct backtrace {
    size_t depth; /* frames added, kept or not */
    uint64_t frames[MAX_FRAMES];
};

/* Innermost first. */
static inline void backtrace_push(struct backtrace *backtrace, uint64_t frame)
{
    size_t index = backtrace->depth++;

    if (index >= MAX_FRAMES) /* the outer frames are a ring */
        index = INNER_FRAMES + (index - INNER_FRAMES) % OUTER_FRAMES;
    backtrace->frames[index] = frame;
}

/* The tracker's own frames are left out. */
static inline void backtrace_add(struct backtrace *backtrace, const struct module *module,
                                 uintptr_t address)
{
    if (!module || !module->is_tracker)
        backtrace_push(backtrace, frame_at(module, address));
}

/* Such an allocation is the time to call modules_drop_unloaded(). */
static inline bool backtrace_is_from_loader(const struct backtrace *backtrace)
{
    const struct module *caller =
        backtrace->depth > 0 ? module_with_id(frame_module_id(backtrace->frames[0])) : NULL;
    return caller && caller->is_loader;
}

/* Puts the ring in order, and returns how many frames were kept. Call it once. */
static inline size_t backtrace_finish(struct backtrace *backtrace)
{
    if (backtrace->depth <= MAX_FRAMES)
        return backtrace->depth;

    uint64_t ring[OUTER_FRAMES], *outer = &backtrace->frames[INNER_FRAMES];
    for (size_t i = 0; i < OUTER_FRAMES; i++)
        ring[i] = outer[(backtrace->depth - INNER_FRAMES + i) % OUTER_FRAMES];
    memcpy(outer, ring, sizeof ring);
    return MAX_FRAMES;
}

#endif
