#include "probes/python/allocators.h"

#include "tracker/interpreter.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum domain { DOMAIN_RAW, DOMAIN_MEMORY, DOMAIN_OBJECTS };

struct arena_allocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void (*free)(void *context, void *arena, size_t size);
};

static struct {
    int (*is_finalizing)(void);
    void (*get_allocator)(enum domain, struct object_allocator *);
    void (*set_allocator)(enum domain, const struct object_allocator *);
    struct arena_allocator arenas;
} python;

/* Python's end unmaps the frames of its daemon threads, one of which may be reading them. */
static void free_arena(void *context, void *arena, size_t size)
{
    if (!python.is_finalizing())
        python.arenas.free(context, arena, size);
}

static void set_allocators(const struct object_allocator *allocator)
{
    python.set_allocator(DOMAIN_MEMORY, allocator);
    python.set_allocator(DOMAIN_OBJECTS, allocator);
}

void allocators_replace_malloc(void)
{
    static bool has_tried;
    struct object_allocator raw, memory, objects;

    if (has_tried || !memslope_probe_object_allocator())
        return;
    has_tried = true;
    python.get_allocator(DOMAIN_RAW, &raw);
    python.get_allocator(DOMAIN_MEMORY, &memory);
    python.get_allocator(DOMAIN_OBJECTS, &objects);
    /* Debugging hooks, and tracemalloc's, have a context. */
    if (!raw.context && memcmp(&raw, &memory, sizeof raw) == 0 &&
        memcmp(&raw, &objects, sizeof raw) == 0)
        set_allocators(memslope_probe_object_allocator());
}

/* Under -E and -I, Python would ignore the variable and hide its objects. */
static void heed_pythonmalloc(void)
{
    int (*is_initialized)(void) = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    const char *wanted = getenv("PYTHONMALLOC");
    struct object_allocator raw;

    python.get_allocator(DOMAIN_RAW, &raw);
    if (wanted && strcmp(wanted, "malloc") == 0 && !raw.context && is_initialized &&
        !is_initialized())
        set_allocators(&raw);
}

bool allocators_start(int (*is_finalizing)(void), bool is_early)
{
    void (*get_arenas)(struct arena_allocator *) =
        dlsym(RTLD_DEFAULT, "PyObject_GetArenaAllocator");
    void (*set_arenas)(struct arena_allocator *) =
        dlsym(RTLD_DEFAULT, "PyObject_SetArenaAllocator");

    python.is_finalizing = is_finalizing;
    python.get_allocator = dlsym(RTLD_DEFAULT, "PyMem_GetAllocator");
    python.set_allocator = dlsym(RTLD_DEFAULT, "PyMem_SetAllocator");
    if (!get_arenas || !set_arenas || !python.get_allocator || !python.set_allocator)
        return false;

    get_arenas(&python.arenas);
    set_arenas(
        &(struct arena_allocator){python.arenas.context, python.arenas.allocate, free_arena});
    if (is_early)
        heed_pythonmalloc();
    return true;
}
