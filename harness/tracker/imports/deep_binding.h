/*
 * A module that is loaded with RTLD_DEEPBIND, as Julia loads every library, finds libc's malloc()
 * before the tracker's. So its imports of that family are pointed at ours. Python's ctypes and
 * Julia's ccall also ask dlsym() for libc's own, and get ours.
 */
#ifndef MEMSLOPE_DEEP_BINDING_H
#define MEMSLOPE_DEEP_BINDING_H

#include "tracker/imports/image.h"

/* For every new module, before any of them is redirected. The loader must be locked. */
void deep_binding_inspect(const struct image *image);

/* For a module that was loaded after the program started. The loader must be locked. */
void deep_binding_redirect(const struct image *image);

/* Our function, if dlsym() would give libc's. Otherwise NULL. */
void *deep_binding_answer_lookup(void *handle, const char *name);

#endif
