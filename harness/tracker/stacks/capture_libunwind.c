/* Stacks on any architecture: libunwind is asked at every allocation. */
#include "tracker/stacks/capture.h"

#include "tracker/stacks/stack_table.h"

#include <dlfcn.h>
#include <errno.h>

static int (*backtrace_function)(void **addresses, int capacity);

/* Loaded locally, since libunwind exports _Unwind_* and backtrace, which the program has already.
 */
const char *capture_start(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, "unw_backtrace") : NULL;

    if (!function)
        return "libunwind.so.8 cannot be loaded";
    STORE(backtrace_function, (int (*)(void **, int))function);
    return NULL;
}

uint32_t capture_uncached(struct call call)
{
    static THREAD_LOCAL bool unwinding; /* libunwind allocates, and is not reentrant */
    void *addresses[MAX_DEPTH];
    int saved_errno = errno, count = 0, first = 0;

    if (!unwinding && LOAD(backtrace_function)) {
        unwinding = true;
        count = backtrace_function(addresses, MAX_DEPTH);
        unwinding = false;
        errno = saved_errno;
    }
    while (first < count && addresses[first] != call.return_address)
        first++;
    if (first == count) {
        addresses[first = 0] = (void *)call.return_address;
        count = 1;
    }

    struct trace trace;
    trace.depth = 0;
    for (int i = first; i < count; i++) {
        const struct module *module = module_containing((uintptr_t)addresses[i] - 1);
        if (trace.depth == 0 && module && module->is_loader)
            modules_drop_unloaded();
        trace_add(&trace, module, (uintptr_t)addresses[i]);
    }
    return stack_table_add(&trace);
}
