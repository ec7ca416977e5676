#include "tracker/imports/deep_binding.h"

#include "tracker/heap/allocator.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define MEMBER(function)                                                                           \
    {                                                                                              \
#function, (void *)(function), NULL                                                        \
    }

static struct member {
    const char *name;
    void *ours, *libcs;
} family[] = {
    MEMBER(malloc),        MEMBER(calloc),         MEMBER(realloc),
    MEMBER(free),          MEMBER(valloc),         MEMBER(memalign),
    MEMBER(aligned_alloc), MEMBER(posix_memalign), MEMBER(pvalloc),
};

enum { MEMBERS = sizeof family / sizeof *family };

/* A lazy import might then be meant for that one, and allocators must not be mixed. */
static bool has_other_allocator;

void deep_binding_inspect(const struct image *image)
{
    const bool is_libc = allocator.is_glibc && image_holds(image->module, (void *)allocator.free);

    /* Before glibc 2.32 the loader exports the allocator with which it starts. */
    if (image_holds(image->module, family) || image->module->dlpi_addr == getauxval(AT_BASE))
        return;
    for (struct member *member = family; member < family + MEMBERS; member++) {
        void *definition = image_symbol(image, member->name, image_hash(member->name));
        if (is_libc)
            member->libcs = definition;
        else if (definition)
            has_other_allocator = true;
    }
}

static const struct member *find_member(const char *name)
{
    for (const struct member *member = family; member < family + MEMBERS; member++)
        if (*name == *member->name && strcmp(name, member->name) == 0)
            return member;
    return NULL;
}

static void redirect_import(const struct image *image, struct import import)
{
    const struct member *member = find_member(import.name);

    if (member && image_import_may_reach(image, import, member->libcs))
        image_write(image, import.slot, member->ours);
}

void deep_binding_redirect(const struct image *image)
{
    if (!has_other_allocator)
        image_visit_imports(image, redirect_import);
}

void *deep_binding_answer_lookup(void *handle, const char *name)
{
    const struct member *member = find_member(name);

    if (!member || !member->libcs || has_other_allocator || handle == RTLD_NEXT)
        return NULL;
    /* By default a module may find libc's, though from here ours comes first. */
    return handle == RTLD_DEFAULT || dlsym(handle, name) == member->libcs ? member->ours : NULL;
}
