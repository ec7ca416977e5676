/* A profiler's malloc(), which passes each call on: the allocator is then not where it seems. */
#include <dlfcn.h>
#include <stdlib.h>

void *malloc(size_t size)
{
    static void *(*next)(size_t);

    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    return next(size);
}
