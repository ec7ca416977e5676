/*
 * Preloaded, this takes the stack of every malloc() and calloc() twice: from the tracker's cache
 * and from libunwind. At exit it prints how many it compared, and how many differed.
 */
#include "tracker/stacks/stack_table.h"
#include "tracker/unwind/capture.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static int (*unw_backtrace)(void **addresses, int capacity);
static long compared, differing;

/* The tracker gives an interrupted instruction's address plus 1, as if it were a return address. */
static bool follows_signal_frame(void *const *addresses, int index)
{
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    return index > 0 && memcmp(addresses[index - 1], sigreturn, sizeof sigreturn) == 0;
}

static void print_frames(const char *title, const uint64_t *frames, size_t count)
{
    fprintf(stderr, "%s:\n", title);
    for (size_t i = 0; i < count; i++) {
        const struct module *module = module_with_id(frame_module_id(frames[i]));
        fprintf(stderr, "  %s+%#" PRIx64 "\n", module ? module->path : "",
                frame_address(frames[i]));
    }
}

static void compare(struct known_stack cached)
{
    void *addresses[MAX_DEPTH];
    struct backtrace backtrace = {0};

    for (int i = 0, count = unw_backtrace(addresses, MAX_DEPTH); i < count; i++) {
        const uintptr_t address = (uintptr_t)addresses[i] + follows_signal_frame(addresses, i);
        backtrace_add(&backtrace, module_containing(address - 1), address);
    }
    const size_t count = backtrace_finish(&backtrace);

    __atomic_add_fetch(&compared, 1, __ATOMIC_RELAXED);
    if ((count != cached.frame_count ||
         memcmp(backtrace.frames, cached.frames, count * sizeof *backtrace.frames) != 0) &&
        __atomic_add_fetch(&differing, 1, __ATOMIC_RELAXED) == 1) {
        print_frames("cached", cached.frames, cached.frame_count);
        print_frames("libunwind", backtrace.frames, count);
    }
}

static ALWAYS_INLINE void *checked(void *block)
{
    static THREAD_LOCAL struct stack_cache cache;
    static THREAD_LOCAL bool busy;

    if (unw_backtrace && !busy) {
        busy = true;
        compare(stack_table_get(capture(&cache, THIS_CALL())));
        busy = false;
    }
    return block;
}

EXPORTED void *malloc(size_t size)
{
    return checked(__libc_malloc(size));
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return checked(__libc_calloc(count, size));
}

__attribute__((constructor)) static void start(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(77);
    }
    unw_backtrace = (int (*)(void **, int))dlsym(library, "unw_backtrace");
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "compared %ld, differing %ld\n", compared, differing);
}
