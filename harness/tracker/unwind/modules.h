/*
 * The object files that stacks pass through. A module outlives its unloading, and is taken up again
 * if the same file is loaded again, anywhere. Every function is lock-free from glibc 2.35 on.
 */
#ifndef MEMSLOPE_MODULES_H
#define MEMSLOPE_MODULES_H

#include "tracker/tracker.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_MODULES = CAPACITY(1 << 14, 32), MAX_BUILD_ID = 64 };

struct module {
    uint32_t id; /* from 1 */
    bool is_program, is_loader, is_tracker;
    uint8_t build_id_size, build_id[MAX_BUILD_ID];

    bool loaded; /* and if so, where: */
    uintptr_t start, end, bias;
    const void *eh_frame_hdr; /* or NULL */

    char path[];
};

static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return module->loaded && address >= module->start && address < module->end;
}

/* The module that holds an address now, or NULL. */
const struct module *module_containing(uintptr_t address);

/* The same without its id and path, and without listing it. False if there is none. */
bool module_describe(uintptr_t address, struct module *module);

/* The end of the last page of the module that holds an address now, or 0. */
uintptr_t module_end(uintptr_t address);

/* Has a module been left out, for want of room? Its frames have no names. */
bool modules_overflowed(void);

/* NULL for an id that is not in use. */
const struct module *module_with_id(uint32_t id);

/*
 * Notes which modules have been unloaded, and says whether any was. The loader allocates before it
 * maps a file, so a call at each of its allocations sees every unload before the addresses are used
 * again. That includes those that never pass through dlclose(), such as iconv's.
 */
bool modules_drop_unloaded(void);

#endif
