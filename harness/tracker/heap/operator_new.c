/*
 * C++'s operator new and delete. The runtime's own call malloc() and free(), which count them, but
 * jemalloc and tcmalloc replace them with ones that do not, and the aligned ones round the size up.
 * Each wrapper calls the operator that the program would have called, so exceptions and
 * new-handlers behave as they always did.
 */
#include "tracker/heap/heap.h"
#include "tracker/heap/quarantine.h"
#include "tracker/runtime/settings.h"

#include <dlfcn.h>
#include <stdlib.h>

struct next_operator {
    const char *symbol;
    void *function;
    bool bypasses_malloc;
};

/* Every form takes at most three word-sized arguments, and ignores the registers beyond its own. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

/* A module that Python loads brings its C++ runtime privately, where RTLD_NEXT does not look. */
static void *find_private_runtime(const char *symbol)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1", "libc++abi.so.1"};

    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD); /* stays loaded from now on */
        void *function = runtime ? dlsym(runtime, symbol) : NULL;
        if (function)
            return function;
    }
    return NULL;
}

static SLOW_PATH void *resolve(struct next_operator *next, void *fallback)
{
    heap_pause();
    allocator_resolve();
    void *function = dlsym(RTLD_NEXT, next->symbol);
    if (!function)
        function = find_private_runtime(next->symbol);
    dlerror(); /* a failed look-up is not the program's to see */
    next->bypasses_malloc = function && allocator_provides(function);
    heap_resume();

    STORE(next->function, function ? function : fallback);
    return next->function;
}

/* For a module with a static C++ runtime, whose operators ours hide and which cannot be reached. */
static void *plain_new(size_t size)
{
    return malloc(size);
}

static void *plain_aligned_new(size_t size, size_t alignment)
{
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static ALWAYS_INLINE void *call_new(struct next_operator *next, bool aligned, size_t size,
                                    uintptr_t second, uintptr_t third)
{
    new_function *function = LOAD(next->function);

    if (UNLIKELY(!function))
        function = resolve(next, aligned ? (void *)plain_aligned_new : (void *)plain_new);
    if (!next->bypasses_malloc && !aligned && size > 0)
        return function(size, second, third);

    void *block = function(size, second, third);
    shadow_cell *cell = block ? heap_find(block, shadow.wide) : NULL;
    if (cell) {
        /* Counted by the malloc family, at a size that the runtime rounded up. */
        const struct shadow_entry rounded = shadow_take(cell, shadow.wide);
        heap_put_back(cell, (struct shadow_entry){size, rounded.stack});
        heap_release(rounded, shadow.wide);
    } else if (next->bypasses_malloc) {
        heap_add(block, size);
    }
    return block;
}

static ALWAYS_INLINE void call_delete(struct next_operator *next, void *block, uintptr_t second,
                                      uintptr_t third)
{
    delete_function *function = LOAD(next->function);

    if (UNLIKELY(!function))
        function = resolve(next, (void *)free);

    shadow_cell *cell = next->bypasses_malloc && block ? heap_find(block, shadow.wide) : NULL;
    if (cell)
        heap_remove(cell, shadow.wide);
    if (cell && settings.quarantine)
        quarantine_hold(block);
    else
        function(block, second, third);
}

#define WRAP_NEW(name, aligned)                                                                    \
    EXPORTED new_function name;                                                                    \
    void *name(size_t size, uintptr_t second, uintptr_t third)                                     \
    {                                                                                              \
        static struct next_operator next = {.symbol = #name};                                      \
        return call_new(&next, aligned, size, second, third);                                      \
    }

#define WRAP_DELETE(name)                                                                          \
    EXPORTED delete_function name;                                                                 \
    void name(void *block, uintptr_t second, uintptr_t third)                                      \
    {                                                                                              \
        static struct next_operator next = {.symbol = #name};                                      \
        call_delete(&next, block, second, third);                                                  \
    }

/* The Itanium ABI's names: nw and na are new and new[], dl and da are delete and delete[]. */
WRAP_NEW(_Znwm, false)
WRAP_NEW(_Znam, false)
WRAP_NEW(_ZnwmRKSt9nothrow_t, false)
WRAP_NEW(_ZnamRKSt9nothrow_t, false)
WRAP_NEW(_ZnwmSt11align_val_t, true)
WRAP_NEW(_ZnamSt11align_val_t, true)
WRAP_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, true)
WRAP_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, true)
WRAP_DELETE(_ZdlPv)
WRAP_DELETE(_ZdaPv)
WRAP_DELETE(_ZdlPvm)
WRAP_DELETE(_ZdaPvm)
WRAP_DELETE(_ZdlPvRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvRKSt9nothrow_t)
WRAP_DELETE(_ZdlPvSt11align_val_t)
WRAP_DELETE(_ZdaPvSt11align_val_t)
WRAP_DELETE(_ZdlPvmSt11align_val_t)
WRAP_DELETE(_ZdaPvmSt11align_val_t)
WRAP_DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
