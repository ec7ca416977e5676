#include "tracker/runtime/own_memory.h"

#include "tracker/tracker.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CACHE_LINE = 64, SLAB_BYTES = 1 << 20, MAX_REGIONS = 1 << 16 };
enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

struct region {
    char *start;
    size_t size;
};

struct slab {
    size_t used;
};

/* Each region is a mapping, and the kernel's default limit on those is just under MAX_REGIONS. */
static struct region regions[MAX_REGIONS];
static size_t region_count;
static int64_t private_bytes, shared_bytes;
static struct slab *current_slab;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static void *map_region(size_t size, int flags, int fd, int64_t *total)
{
    size = round_up(size, (size_t)getpagesize());
    /* The offset goes on the stack, where an int would leave its upper half undefined. */
    char *start = (char *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0L);
    if (start == MAP_FAILED)
        return NULL;
    /* The tables are sparse: a huge page for each would multiply their cost. */
    syscall(SYS_madvise, start, size, MADV_NOHUGEPAGE);

    __atomic_add_fetch(total, (int64_t)size, __ATOMIC_RELEASE);
    size_t index = __atomic_fetch_add(&region_count, 1, __ATOMIC_RELAXED);
    if (index < MAX_REGIONS) {
        regions[index].start = start;
        STORE(regions[index].size, size);
    }
    return start;
}

void *own_memory_map(size_t size)
{
    const int saved_errno = errno;
    void *start = map_region(size, ANONYMOUS, -1, &private_bytes);

    errno = saved_errno;
    return start;
}

void *own_memory_map_file(int fd, size_t size)
{
    return map_region(size, MAP_SHARED, fd, &shared_bytes);
}

bool own_memory_has_room(size_t size)
{
    const long start = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0L);
    return (void *)start != MAP_FAILED && syscall(SYS_munmap, start, size) == 0;
}

void *own_memory_allocate(size_t size)
{
    size = round_up(size, CACHE_LINE);
    if (size > SLAB_BYTES / 4)
        return own_memory_map(size);

    struct slab *slab = LOAD(current_slab);
    if (slab) {
        size_t offset = __atomic_fetch_add(&slab->used, size, __ATOMIC_RELAXED);
        if (offset + size <= SLAB_BYTES)
            return (char *)slab + offset;
    }

    /* Two threads may both get here. Each uses its own slab, and one is then left mostly empty. */
    slab = own_memory_map(SLAB_BYTES);
    if (!slab)
        return NULL;
    slab->used = CACHE_LINE + size;
    STORE(current_slab, slab);
    return (char *)slab + CACHE_LINE;
}

bool own_memory_allocate_once(void **slot, size_t size)
{
    if (!LOAD(*slot)) {
        void *block = own_memory_allocate(size), *none = NULL;
        __atomic_compare_exchange_n(slot, &none, block, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
    return LOAD(*slot) != NULL;
}

void own_memory_visit_new(void (*visit)(const void *start, size_t size))
{
    static size_t visited;

    for (; visited < MAX_REGIONS && LOAD(regions[visited].size) > 0; visited++)
        visit(regions[visited].start, regions[visited].size);
}

const void *own_memory_ranges(uint64_t *count)
{
    *count = LOAD(region_count) < MAX_REGIONS ? LOAD(region_count) : MAX_REGIONS;
    return regions;
}

int64_t own_memory_private_bytes(void)
{
    return LOAD(private_bytes);
}

int64_t own_memory_shared_bytes(void)
{
    return LOAD(shared_bytes);
}

/* Eight pages at a time, since the tables are large and mostly untouched. */
static size_t count_resident(const unsigned char *flags, size_t count)
{
    const uint64_t low_bits = UINT64_MAX / 0xff;
    size_t resident = 0, i = 0;

    for (uint64_t word; i + sizeof word <= count; i += sizeof word) {
        memcpy(&word, flags + i, sizeof word);
        resident += (word & low_bits) * low_bits >> 56;
    }
    for (; i < count; i++)
        resident += flags[i] & 1;
    return resident;
}

static size_t resident_pages(char *start, size_t pages, size_t page_size)
{
    unsigned char flags[2048];
    size_t resident = 0;

    while (pages > 0) {
        size_t batch = pages < sizeof flags ? pages : sizeof flags;
        if (mincore(start, batch * page_size, flags) == 0)
            resident += count_resident(flags, batch);
        start += batch * page_size;
        pages -= batch;
    }
    return resident;
}

int64_t resident_bytes_in(const void *start, size_t size)
{
    const size_t page_size = (size_t)getpagesize();
    return (int64_t)(resident_pages((char *)start, size / page_size, page_size) * page_size);
}

int64_t own_memory_resident_bytes(void)
{
    size_t page_size = (size_t)getpagesize(), count = LOAD(region_count);

    /* The linker marks the tracker's own zeroed variables, which include tables. */
    extern INTERNAL char __bss_start[], _end[];
    char *variables = (char *)round_up((uintptr_t)__bss_start, page_size);
    size_t pages = resident_pages(variables, (size_t)(_end - variables) / page_size, page_size);

    for (size_t i = 0; i < count && i < MAX_REGIONS; i++) {
        size_t size = LOAD(regions[i].size);
        pages += resident_pages(regions[i].start, size / page_size, page_size);
    }
    return (int64_t)(pages * page_size);
}
