/*
 * The executable's own variables, as they were before its constructors ran. Left as they are: what
 * the loader writes, and variables that a library defines too, which are really that library's.
 */
#include "repeater.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A stretch of zeroes of this size is given back to the kernel, which is faster than clearing it.
 */
enum { LARGE_STRETCH = 1 << 20 };

struct range {
    uintptr_t start, end;
};

struct stretch {
    struct range range;
    const char *saved; /* NULL if it was all zeroes, in whole pages that no file backs */
};

typedef void constructor(int argc, char **argv, char **environment);
typedef void destructor(void);

static struct dl_phdr_info program;
static const ElfW(Dyn) * dynamic;

static struct range *shared; /* sorted by their starts */
static size_t shared_count;
static struct stretch *stretches;
static size_t stretch_count;

#define FOR_EACH_SEGMENT(segment, type)                                                            \
    for (const ElfW(Phdr) * (segment) = program.dlpi_phdr;                                         \
         (segment) < program.dlpi_phdr + program.dlpi_phnum; (segment)++)                          \
        if ((segment)->p_type == (type))

static struct range range_at(uintptr_t offset, size_t size)
{
    return (struct range){program.dlpi_addr + offset, program.dlpi_addr + offset + size};
}

static bool holds(struct range range, const void *address)
{
    return range.start <= (uintptr_t)address && (uintptr_t)address < range.end;
}

static uintptr_t dynamic_value(long tag)
{
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the bias to some of these. */
static void *dynamic_address(long tag)
{
    const uintptr_t value = dynamic_value(tag);

    return (void *)(value && value < program.dlpi_addr ? value + program.dlpi_addr : value);
}

/* Only the hash tables tell. In GNU's, the last chain ends at the last symbol. */
static size_t count_symbols(void)
{
    const uint32_t *old = dynamic_address(DT_HASH), *gnu = dynamic_address(DT_GNU_HASH);
    if (!gnu)
        return old ? old[1] : 0;

    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)&gnu[4] + gnu[2]);
    uint32_t last = 0;
    for (uint32_t i = 0; i < gnu[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last != STN_UNDEF && !(buckets[gnu[0] + last - gnu[1]] & 1))
        last++;
    return last + 1;
}

/* A variable may also just share its name with a function, as `index` or `y0` does. */
static bool library_has_variable(const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    const ElfW(Sym) *symbol = NULL;

    return address && dladdr1(address, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

/* The slots that lazy binding fills. */
static struct range call_slots(void)
{
    const ElfW(Rela) *calls = dynamic_address(DT_JMPREL);
    struct range slots = {UINTPTR_MAX, 0};

    for (size_t i = 0; i < dynamic_value(DT_PLTRELSZ) / sizeof *calls; i++) {
        const struct range slot = range_at(calls[i].r_offset, sizeof(void *));
        slots.start = slot.start < slots.start ? slot.start : slots.start;
        slots.end = slot.end > slots.end ? slot.end : slots.end;
    }
    return slots;
}

static int compare_starts(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static void find_shared(void)
{
    const ElfW(Sym) *symbols = dynamic_address(DT_SYMTAB);
    const char *names = dynamic_address(DT_STRTAB);
    const size_t count = count_symbols();

    shared = passes_allocate((count + program.dlpi_phnum + 1) * sizeof *shared);
    shared[shared_count++] = call_slots();
    FOR_EACH_SEGMENT(segment, PT_GNU_RELRO)
    shared[shared_count++] = range_at(segment->p_vaddr, segment->p_memsz);
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++)
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
            library_has_variable(names + symbol->st_name))
            shared[shared_count++] = range_at(symbol->st_value, symbol->st_size);
    dlerror(); /* or the program would find ours */
    qsort(shared, shared_count, sizeof *shared, compare_starts);
}

static void save_copy(uintptr_t start, uintptr_t end)
{
    if (start < end)
        stretches[stretch_count++] = (struct stretch){
            {start, end}, memcpy(passes_allocate(end - start), (void *)start, end - start)};
}

/* Nothing has run yet that could have written to the part that no file backs. */
static void save_range(uintptr_t start, uintptr_t end, uintptr_t file_end)
{
    const uintptr_t page = (uintptr_t)getpagesize();
    const uintptr_t first = ((start > file_end ? start : file_end) + page - 1) & -page;
    const uintptr_t last = end & -page;

    if (last < first + LARGE_STRETCH) {
        save_copy(start, end);
        return;
    }
    save_copy(start, first);
    stretches[stretch_count++] = (struct stretch){{first, last}, NULL};
    save_copy(last, end);
}

static void save_segment(const ElfW(Phdr) * segment)
{
    const struct range whole = range_at(segment->p_vaddr, segment->p_memsz);
    const uintptr_t file_end = whole.start + segment->p_filesz;
    uintptr_t from = whole.start;

    for (size_t i = 0; i < shared_count && shared[i].start < whole.end; i++) {
        save_range(from, shared[i].start, file_end);
        from = shared[i].end > from ? shared[i].end : from;
    }
    save_range(from, whole.end, file_end);
}

static int take_first(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    program = *module;
    return 1;
}

void image_save(void)
{
    dl_iterate_phdr(take_first, NULL);
    FOR_EACH_SEGMENT(segment, PT_DYNAMIC)
    dynamic = (const ElfW(Dyn) *)(program.dlpi_addr + segment->p_vaddr);
    find_shared();

    /* A range makes up to three stretches. */
    stretches = passes_allocate(3 * (shared_count + program.dlpi_phnum) * sizeof *stretches);
    FOR_EACH_SEGMENT(segment, PT_LOAD)
    if (segment->p_flags & PF_W)
        save_segment(segment);
}

void image_restore(void)
{
    for (const struct stretch *stretch = stretches; stretch < stretches + stretch_count;
         stretch++) {
        void *start = (void *)stretch->range.start;
        const size_t size = stretch->range.end - stretch->range.start;

        if (stretch->saved)
            memcpy(start, stretch->saved, size);
        else if (madvise(start, size, MADV_DONTNEED) != 0) /* as for locked pages */
            memset(start, 0, size);
    }
    FOR_EACH_SEGMENT(segment, PT_TLS)
    {
        char *own = program.dlpi_tls_data;
        memcpy(own, (void *)(program.dlpi_addr + segment->p_vaddr), segment->p_filesz);
        memset(own + segment->p_filesz, 0, segment->p_memsz - segment->p_filesz);
    }
}

void image_construct(int argc, char **argv)
{
    constructor *const *functions = dynamic_address(DT_INIT_ARRAY);

    for (size_t i = 0; i < dynamic_value(DT_INIT_ARRAYSZ) / sizeof *functions; i++)
        functions[i](argc, argv, environ);
}

void image_destruct(void)
{
    destructor *const *functions = dynamic_address(DT_FINI_ARRAY);

    for (size_t i = dynamic_value(DT_FINI_ARRAYSZ) / sizeof *functions; i-- > 0;)
        functions[i]();
}

bool image_restores(const void *address)
{
    for (size_t i = 0; i < stretch_count; i++)
        if (holds(stretches[i].range, address))
            return true;
    return false;
}

bool image_contains(const void *address)
{
    FOR_EACH_SEGMENT(segment, PT_LOAD)
    if (holds(range_at(segment->p_vaddr, segment->p_memsz), address))
        return true;
    return false;
}
