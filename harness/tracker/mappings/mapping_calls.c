/*
 * mmap() and its kin, for the stacks of `mapped` and `shared`, for --log-allocs, and for what the
 * kernel's list does not show: refusals, and who has moved the break.
 *
 * UCX and Open MPI overwrite the code of whichever mmap() dlsym() finds. If that were ours, we
 * would see no more calls, and they would miss those inside libc. So ours have glibc's symbol
 * version, but not as their default: ordinary calls bind to them, while dlsym() passes on to
 * libc's.
 */
#include "tracker/heap/counters.h"
#include "tracker/heap/heap.h"
#include "tracker/limits/refusals.h"
#include "tracker/mappings/charged_ranges.h"
#include "tracker/mappings/owners.h"
#include "tracker/mappings/unseen_mappings.h"
#include "tracker/output/allocation_log.h"
#include "tracker/runtime/settings.h"
#include "tracker/runtime/spare_stack.h"
#include "tracker/ticks/marks.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BIND_AS(function, name) __asm__(".symver " #function ", " #name "@" FIRST_GLIBC_VERSION)

#define CALLED_BY_ALLOCATOR() allocator_holds(__builtin_return_address(0))

#ifndef MAP_32BIT /* only x86 has it */
#define MAP_32BIT 0
#endif

enum { SPECIAL_REQUESTS = MAP_HUGETLB | MAP_32BIT };

typedef void *mmap_function(void *address, size_t size, int protection, int flags, int fd,
                            off_t offset);

EXPORTED mmap_function memslope_mmap, memslope_mmap64;
EXPORTED void *memslope_mremap(void *address, size_t size, size_t new_size, int flags, ...);
EXPORTED int memslope_munmap(void *address, size_t size);
EXPORTED void *memslope_shmat(int segment, const void *address, int flags);
EXPORTED int memslope_shmdt(const void *address);
EXPORTED int memslope_brk(void *end);
EXPORTED void *memslope_sbrk(intptr_t change);

BIND_AS(memslope_mmap, mmap);
BIND_AS(memslope_mmap64, mmap64);
BIND_AS(memslope_mremap, mremap);
BIND_AS(memslope_munmap, munmap);
BIND_AS(memslope_shmat, shmat);
BIND_AS(memslope_shmdt, shmdt);
BIND_AS(memslope_brk, brk);
BIND_AS(memslope_sbrk, sbrk);

static mmap_function *next_mmap;
static __typeof__(mremap) *next_mremap;
static __typeof__(munmap) *next_munmap;
static __typeof__(shmat) *next_shmat;
static __typeof__(shmdt) *next_shmdt;
static __typeof__(brk) *next_brk;
static __typeof__(sbrk) *next_sbrk;

/* libc's other name for sbrk(). It keeps track of the break, so a system call will not do. */
void *__sbrk(intptr_t change);

/* Not at the first call, which may come from an allocator that holds its own lock. */
__attribute__((constructor)) static void find_next_functions(void)
{
    heap_pause();
    STORE(next_mmap, (mmap_function *)dlsym(RTLD_NEXT, "mmap"));
    STORE(next_mremap, (__typeof__(mremap) *)dlsym(RTLD_NEXT, "mremap"));
    STORE(next_munmap, (__typeof__(munmap) *)dlsym(RTLD_NEXT, "munmap"));
    STORE(next_shmat, (__typeof__(shmat) *)dlsym(RTLD_NEXT, "shmat"));
    STORE(next_shmdt, (__typeof__(shmdt) *)dlsym(RTLD_NEXT, "shmdt"));
    STORE(next_brk, (__typeof__(brk) *)dlsym(RTLD_NEXT, "brk"));
    STORE(next_sbrk, (__typeof__(sbrk) *)dlsym(RTLD_NEXT, "sbrk"));
    heap_resume();
}

static void release(const void *start, size_t size)
{
    if (settings.stacks)
        charged_ranges_release(start, size);
}

/* Never for the allocator, whose mappings are the heap's, and come from under its locks. */
static void charge(const void *start, size_t size, enum builtin_metric metric)
{
    const int saved_errno = errno;

    if (settings.stacks && !heap_pause_depth &&
        (metric == METRIC_SHARED || owners_sight() != ALLOCATOR_MINGLED))
        charged_ranges_add(start, size, metric);
    errno = saved_errno;
}

/* The allocator's own refusal comes back to the program through malloc(). */
static SLOW_PATH void note_refusal(size_t size, size_t more, bool by_allocator)
{
    if (by_allocator)
        refusals_note_memory(errno, more);
    else
        heap_note_refusal(errno, size, more);
}

static SLOW_PATH void note_mapping(void *start, size_t size, enum allocation_kind kind, int fd)
{
    char link[48], name[256] = "";
    const int saved_errno = errno;

    unseen_mappings_exclude(start, size);
    if (size < settings.log_allocs)
        return;
    if (fd >= 0) {
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, name, sizeof name - 1) < 0)
            name[0] = '\0';
    }
    allocation_log_add((struct log_entry){.kind = kind,
                                          .stack = stacks_capture(counters_accounts(), NULL),
                                          .size = size,
                                          .iteration = allocation_log_iteration(),
                                          .name = name});
    errno = saved_errno;
}

static ALWAYS_INLINE void *map(void *address, size_t size, int protection, int flags, int fd,
                               off_t offset, bool by_allocator)
{
    follower_look();

    mmap_function *next = LOAD(next_mmap);
    void *start = next ? next(address, size, protection, flags, fd, offset)
                       : (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);

    if (start == MAP_FAILED) {
        /* Libraries try for huge pages or low addresses, and do without. */
        if (flags & MAP_ANONYMOUS && !(flags & SPECIAL_REQUESTS) && protection != PROT_NONE)
            note_refusal(size, size, by_allocator);
        return start;
    }
    release(start, size); /* what it replaces, or what was unmapped unseen */
    owners_add(range_of_pages(start, size), by_allocator);
    if (protection != PROT_NONE || flags & MAP_SHARED) {
        if (!by_allocator || flags & MAP_SHARED)
            charge(start, size, flags & MAP_SHARED ? METRIC_SHARED : METRIC_MAPPED);
        marks_note_mapping((int64_t)size);
    }
    if (UNLIKELY(settings.log_allocs) && protection != PROT_NONE)
        WITH_STACK_ROOM(note_mapping, start, size,
                        flags & MAP_SHARED ? ALLOCATION_SHARED : ALLOCATION_MAPPING,
                        flags & MAP_ANONYMOUS ? -1 : fd);
    return start;
}

void *memslope_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return map(address, size, protection, flags, fd, offset, CALLED_BY_ALLOCATOR());
}

void *memslope_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return map(address, size, protection, flags, fd, offset, CALLED_BY_ALLOCATOR());
}

/* As with realloc(), the whole mapping passes to the stack that resized it. */
void *memslope_mremap(void *address, size_t size, size_t new_size, int flags, ...)
{
    enum builtin_metric metric = METRIC_MAPPED;
    const bool charged = settings.stacks && charged_ranges_find(address, &metric) > 0;
    va_list arguments;

    va_start(arguments, flags);
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(arguments, void *) : NULL;
    va_end(arguments);

    follower_look();
    release(address, size);
    owners_remove(range_of_pages(address, size));
    void *start = LOAD(next_mremap)
                      ? next_mremap(address, size, new_size, flags, target)
                      : (void *)syscall(SYS_mremap, address, size, new_size, flags, target);
    if (start != MAP_FAILED) {
        marks_note_mapping((int64_t)(new_size - size));
        address = start;
        size = new_size;
        release(address, size);
    } else if (flags & MREMAP_MAYMOVE) {
        note_refusal(new_size, new_size - size, CALLED_BY_ALLOCATOR());
    }
    owners_add(range_of_pages(address, size), CALLED_BY_ALLOCATOR());
    if (charged && size > 0)
        charge(address, size, metric);
    return start;
}

int memslope_munmap(void *address, size_t size)
{
    if (!CALLED_BY_ALLOCATOR())
        peak_note_unmapping(address, size);
    release(address, size);
    owners_remove(range_of_pages(address, size));
    marks_note_mapping(-(int64_t)size);
    return LOAD(next_munmap) ? next_munmap(address, size) : (int)syscall(SYS_munmap, address, size);
}

int memslope_shmdt(const void *address)
{
    enum builtin_metric metric = METRIC_MAPPED;
    const size_t size = settings.stacks ? charged_ranges_find(address, &metric) : 0;

    if (metric == METRIC_SHARED)
        release(address, size);
    return LOAD(next_shmdt) ? next_shmdt(address) : (int)syscall(SYS_shmdt, address);
}

void *memslope_shmat(int segment, const void *address, int flags)
{
    follower_look();

    void *start = LOAD(next_shmat) ? next_shmat(segment, address, flags)
                                   : (void *)syscall(SYS_shmat, segment, address, flags);
    struct shmid_ds status;

    if (!settings.capture_stacks || start == MAP_FAILED || shmctl(segment, IPC_STAT, &status) != 0)
        return start;
    release(start, status.shm_segsz);
    charge(start, status.shm_segsz, METRIC_SHARED);
    if (UNLIKELY(settings.log_allocs))
        WITH_STACK_ROOM(note_mapping, start, status.shm_segsz, ALLOCATION_SHARED, -1);
    return start;
}

static void move_break(int64_t change, bool by_allocator)
{
    if (!by_allocator)
        __atomic_add_fetch(&program_break_bytes, change, __ATOMIC_RELEASE);
    marks_note_mapping(change);
}

void *memslope_sbrk(intptr_t change)
{
    follower_look();

    void *before = LOAD(next_sbrk) ? next_sbrk(change) : __sbrk(change);

    if (before != MAP_FAILED)
        move_break(change, CALLED_BY_ALLOCATOR());
    else if (change > 0)
        note_refusal((size_t)change, (size_t)change, CALLED_BY_ALLOCATOR());
    return before;
}

int memslope_brk(void *end)
{
    const char *before = __sbrk(0);
    const int status =
        LOAD(next_brk) ? next_brk(end) : -(__sbrk((char *)end - before) == MAP_FAILED);

    move_break((char *)__sbrk(0) - before, CALLED_BY_ALLOCATOR());
    return status;
}
