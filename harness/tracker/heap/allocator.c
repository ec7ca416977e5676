#include "tracker/heap/allocator.h"

#include <dlfcn.h>
#include <stdalign.h>
#include <stdint.h>

static alignas(max_align_t) char bootstrap[16384];
static size_t bootstrap_used;
static bool resolve_started, resolved;

static void *first_calloc(size_t count, size_t size)
{
    allocator_resolve();
    if (resolved)
        return allocator.calloc(count, size);

    size_t rounded = (count * size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (rounded > sizeof bootstrap - bootstrap_used)
        return NULL;
    bootstrap_used += rounded;
    return bootstrap + bootstrap_used - rounded;
}

static void *first_malloc(size_t size)
{
    allocator_resolve();
    return resolved ? allocator.malloc(size) : first_calloc(1, size);
}

struct allocator allocator = {.malloc = first_malloc, .calloc = first_calloc};

size_t allocator_bootstrap_extent(const void *block)
{
    size_t offset = (uintptr_t)block - (uintptr_t)bootstrap;
    return offset < sizeof bootstrap ? sizeof bootstrap - offset : 0;
}

static bool same_library(void *a, void *b)
{
    Dl_info first, second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

bool allocator_provides(void *function)
{
    return same_library(function, (void *)allocator.malloc);
}

/* There is one thread here: starting a second allocates. */
void allocator_resolve(void)
{
    if (resolve_started)
        return;
    resolve_started = true;

    struct allocator next = {
        .malloc = dlsym(RTLD_NEXT, "malloc"),
        .calloc = dlsym(RTLD_NEXT, "calloc"),
        .realloc = dlsym(RTLD_NEXT, "realloc"),
        .free = dlsym(RTLD_NEXT, "free"),
        .memalign = dlsym(RTLD_NEXT, "memalign"),
        .aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc"),
        .posix_memalign = dlsym(RTLD_NEXT, "posix_memalign"),
        .usable_size = dlsym(RTLD_NEXT, "malloc_usable_size"),
    };
    /* Not by the address of __libc_malloc, which tcmalloc defines too. */
    next.is_glibc = same_library((void *)next.malloc, dlsym(RTLD_NEXT, "gnu_get_libc_version"));
    allocator = next;
    resolved = true;
}
