#include "tracker/heap/allocator.h"

#include "tracker/runtime/loader.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdint.h>

static alignas(max_align_t) char bootstrap[128 << 10];
static size_t bootstrap_used;
static bool resolve_started, resolved;
static uintptr_t library_start, library_end;

static struct allocator real;
static THREAD_LOCAL bool diverts;

/* Zeroed, or NULL if there is no room. */
static void *bootstrap_take(size_t size)
{
    const size_t rounded = (size / alignof(max_align_t) + 1) * alignof(max_align_t);

    if (size >= sizeof bootstrap || rounded > sizeof bootstrap - bootstrap_used)
        return NULL;
    bootstrap_used += rounded;
    return bootstrap + bootstrap_used - rounded;
}

static void *first_calloc(size_t count, size_t size)
{
    allocator_resolve();
    return resolved ? allocator.calloc(count, size) : bootstrap_take(count * size);
}

static void *first_malloc(size_t size)
{
    allocator_resolve();
    return resolved ? allocator.malloc(size) : bootstrap_take(size);
}

struct allocator allocator = {.malloc = first_malloc, .calloc = first_calloc};

static void *diverted_malloc(size_t size)
{
    void *block = diverts ? bootstrap_take(size) : NULL;
    return block ? block : real.malloc(size);
}

static void *diverted_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *block =
        diverts && !__builtin_mul_overflow(count, size, &bytes) ? bootstrap_take(bytes) : NULL;
    return block ? block : real.calloc(count, size);
}

void allocator_divert(bool on)
{
    allocator_resolve();
    diverts = on;
    STORE(allocator.malloc, on ? diverted_malloc : real.malloc);
    STORE(allocator.calloc, on ? diverted_calloc : real.calloc);
}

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
    return same_library(function, (void *)real.malloc);
}

bool allocator_holds(const void *address)
{
    allocator_resolve();
    return (uintptr_t)address >= library_start && (uintptr_t)address < library_end;
}

#if !__GLIBC_PREREQ(2, 33) /* the portable archive mostly runs on one that has it */
struct mallinfo2 {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
struct mallinfo2 mallinfo2(void) __attribute__((weak));
#endif

int64_t allocator_bytes_in_blocks(void)
{
#if !__GLIBC_PREREQ(2, 33)
    if (!mallinfo2) {
        const struct mallinfo old = mallinfo(); /* it wraps round at 4 GiB */
        return (int64_t)(unsigned)old.uordblks + (unsigned)old.hblkhd;
    }
#endif
    const struct mallinfo2 usage = mallinfo2();
    return (int64_t)(usage.uordblks + usage.hblkhd);
}

static int note_library(struct dl_phdr_info *module, size_t size, void *function)
{
    uintptr_t start = UINTPTR_MAX, end = 0;

    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (start == UINTPTR_MAX) /* they are in order */
            start = module->dlpi_addr + segment->p_vaddr;
        end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    if ((uintptr_t)function < start || (uintptr_t)function >= end)
        return 0;
    library_start = start;
    library_end = end;
    return 1;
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
    if (!next.is_glibc)
        loader_visit(note_library, (void *)next.malloc);
    allocator = real = next;
    resolved = true;
}
