/* Stacks on any architecture: libunwind is asked at every allocation. */
#include "tracker/unwind/capture.h"

#include "tracker/heap/heap.h"
#include "tracker/runtime/loader.h"
#include "tracker/runtime/own_memory.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/stacks/stack_table.h"

#include <dlfcn.h>
#include <errno.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

/* libunwind's names are macros for those of the architecture. */
#define QUOTE(name)       #name
#define SYMBOL(name)      QUOTE(name)
#define FIND(field, name) (library.field = dlsym(handle, SYMBOL(name)))

enum { PAGE_BITS = 12, PAGE_SLOTS = 1 << 14 };

static struct {
    int (*backtrace)(void **addresses, int capacity);
    int (*init_local)(unw_cursor_t *cursor, unw_context_t *context);
    int (*step)(unw_cursor_t *cursor);
    int (*get_reg)(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value);
    void (*flush_cache)(unw_addr_space_t space, unw_word_t low, unw_word_t high);
    int (*getcontext)(unw_context_t *context);
    unw_addr_space_t *space;
    bool ready;
} library;

/* Which module a page of code was last seen in. */
static struct page {
    const struct module *module;
    uintptr_t address, bias;
    bool reused; /* by other code, since an unload */
} pages[PAGE_SLOTS];

/* Loaded locally, since libunwind exports _Unwind_* and backtrace, which the program has already.
 */
const char *capture_start(void)
{
    void *handle = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);

    if (!handle || !FIND(backtrace, unw_backtrace) || !FIND(init_local, unw_init_local) ||
        !FIND(step, unw_step) || !FIND(get_reg, unw_get_reg) ||
        !FIND(flush_cache, unw_flush_cache) || !FIND(space, unw_local_addr_space))
        return "libunwind.so.8 cannot be loaded";
#ifdef __x86_64__
    FIND(getcontext, unw_tdep_getcontext);
#endif
    STORE(library.ready, true);
    return NULL;
}

static const struct module *module_at(uintptr_t address, bool *reused)
{
    struct page *page = &pages[(address >> PAGE_BITS) % PAGE_SLOTS];
    const struct module *module = LOAD(page->module);

    if (!module || !module_holds(module, address) || page->bias != module->bias) {
        if (module && !(module_holds(module, page->address) && page->bias == module->bias))
            page->reused = true;
        module = module_containing(address);
        page->bias = module ? module->bias : 0;
        page->address = address;
        STORE(page->module, module);
    }
    *reused |= page->reused;
    return module;
}

/* Far slower than unw_backtrace(), whose cache cannot be flushed after an unload. */
static NO_INLINE int step_by_step(void **addresses, int capacity)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_word_t address;
    int count = 0;

#ifdef __x86_64__
    library.getcontext(&context);
#else
    unw_getcontext(&context); /* inline, or libc's */
#endif
    if (library.init_local(&cursor, &context) == 0)
        while (count < capacity && library.step(&cursor) > 0 &&
               library.get_reg(&cursor, UNW_REG_IP, &address) == 0)
            addresses[count++] = (void *)address;
    return count;
}

/* Says whether the stack passes through addresses that other code had before. */
static bool take_backtrace(int (*unwinder)(void **, int), struct call call, void **addresses,
                           int capacity, struct backtrace *backtrace)
{
    const int saved_errno = errno;
    int count = 0;
    bool reused = false;

    if (LOAD(library.ready) && loader_enter()) {
        /* A thread's first call allocates libunwind's own variables. */
        static THREAD_LOCAL bool has_unwound;
        const unsigned pause = !has_unwound;
        heap_pause_depth += pause;
        count = unwinder(addresses, capacity);
        heap_pause_depth -= pause;
        has_unwound = true;
        loader_leave();
    }
    if (count == 0 && call.return_address)
        addresses[count++] = (void *)call.return_address;

    backtrace->depth = 0;
    for (int i = 0; i < count; i++)
        backtrace_add(backtrace, module_at((uintptr_t)addresses[i] - 1, &reused),
                      (uintptr_t)addresses[i]);
    errno = saved_errno;
    return reused;
}

static NO_INLINE uint32_t capture_into(const struct call *call, void **addresses, int capacity)
{
    struct backtrace backtrace;

    if (take_backtrace(library.backtrace, *call, addresses, capacity, &backtrace))
        take_backtrace(step_by_step, *call, addresses, capacity, &backtrace);
    if (backtrace_is_from_loader(&backtrace) && modules_drop_unloaded() && LOAD(library.ready))
        library.flush_cache(*library.space, 0, 0);
    return stack_table_add(&backtrace);
}

static NO_INLINE uint32_t capture_on_stack(const struct call *call)
{
    void *addresses[MAX_FRAMES];
    return capture_into(call, addresses, MAX_FRAMES);
}

uint32_t capture_uncached(struct call call)
{
    return WITH_STACK_ROOM(capture_on_stack, &call);
}

uint32_t capture(struct stack_cache *cache, struct call call)
{
    if (!cache->addresses)
        cache->addresses = own_memory_allocate(MAX_DEPTH * sizeof *cache->addresses);
    return cache->addresses ? WITH_STACK_ROOM(capture_into, &call, cache->addresses, MAX_DEPTH)
                            : capture_uncached(call);
}
