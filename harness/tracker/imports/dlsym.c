/*
 * Code that was loaded late is reached through dlsym(), so that is the time to redirect its
 * imports. dlopen() cannot be wrapped: it searches its caller's RPATH.
 */
#include "tracker/imports/imports.h"
#include "tracker/runtime/spare_stack.h"

#include <dlfcn.h>

/* dlsym() also looks at its return address, so it must be a tail call, in every kind of build. */
#if __has_attribute(no_profile_instrument_function)
__attribute__((no_profile_instrument_function))
#endif
void *
imports_dlsym(void *handle, const char *name)
{
    void *wrapper =
        WITH_STACK_ROOM(imports_answer_lookup, handle, name, __builtin_return_address(0));

    if (wrapper)
        return wrapper;
    return dlsym(handle, name);
}
