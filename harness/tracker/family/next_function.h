/* The definition that one of the tracker's stands in front of. */
#ifndef MEMSLOPE_NEXT_FUNCTION_H
#define MEMSLOPE_NEXT_FUNCTION_H

#include "tracker/heap/heap.h"

#include <dlfcn.h>
#include <errno.h>

/* Ask for it in a constructor too: the first call may come from a signal handler. */
static inline void *next_function(void **known, const char *name)
{
    if (UNLIKELY(!LOAD(*known))) {
        const int saved_errno = errno;
        heap_pause();
        STORE(*known, dlsym(RTLD_NEXT, name));
        heap_resume();
        errno = saved_errno;
    }
    return LOAD(*known);
}

/* The file has a variable `void *next_NAME`. */
#define NEXT(name) ((__typeof__(name) *)next_function(&next_##name, #name))

#endif
