/*
 * mmap() and its kin, for --log-allocs.
 *
 * UCX and Open MPI overwrite the code of whichever mmap() dlsym() finds. If that were ours, we
 * would see no more calls, and they would miss those inside libc. So ours have glibc's symbol
 * version, but not as their default: ordinary calls bind to them, while dlsym() passes on to
 * libc's.
 */
#include "tracker/counters.h"
#include "tracker/heap.h"
#include "tracker/settings.h"
#include "tracker/stacks/allocation_log.h"
#include "tracker/stacks/unseen_mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BIND_AS(function, name) __asm__(".symver " #function ", " #name "@" FIRST_GLIBC_VERSION)

typedef void *mmap_function(void *address, size_t size, int protection, int flags, int fd,
                            off_t offset);

EXPORTED mmap_function memslope_mmap, memslope_mmap64;
EXPORTED void *memslope_shmat(int segment, const void *address, int flags);

BIND_AS(memslope_mmap, mmap);
BIND_AS(memslope_mmap64, mmap64);
BIND_AS(memslope_shmat, shmat);

static mmap_function *next_mmap;
static void *(*next_shmat)(int segment, const void *address, int flags);

/* Not at the first call, which may come from an allocator that holds its own lock. */
__attribute__((constructor)) static void find_next_functions(void)
{
    heap_pause();
    STORE(next_mmap, (mmap_function *)dlsym(RTLD_NEXT, "mmap"));
    STORE(next_shmat, (void *(*)(int, const void *, int))dlsym(RTLD_NEXT, "shmat"));
    heap_resume();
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

void *memslope_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    mmap_function *next = LOAD(next_mmap);
    void *start = next ? next(address, size, protection, flags, fd, offset)
                       : (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);

    if (UNLIKELY(settings.log_allocs) && start != MAP_FAILED && protection != PROT_NONE)
        note_mapping(start, size, flags & MAP_SHARED ? ALLOCATION_SHARED : ALLOCATION_MAPPING,
                     flags & MAP_ANONYMOUS ? -1 : fd);
    return start;
}

void *memslope_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return memslope_mmap(address, size, protection, flags, fd, offset);
}

void *memslope_shmat(int segment, const void *address, int flags)
{
    void *start = LOAD(next_shmat) ? next_shmat(segment, address, flags)
                                   : (void *)syscall(SYS_shmat, segment, address, flags);
    struct shmid_ds status;

    if (UNLIKELY(settings.log_allocs) && start != MAP_FAILED &&
        shmctl(segment, IPC_STAT, &status) == 0)
        note_mapping(start, status.shm_segsz, ALLOCATION_SHARED, -1);
    return start;
}
