#include "tracker/runtime/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static int64_t own_bytes_written;

int kernel_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

ssize_t kernel_read(int fd, void *buffer, size_t size)
{
    return TEMP_FAILURE_RETRY(syscall(SYS_read, fd, buffer, size));
}

bool kernel_file_may_reach(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

ssize_t kernel_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    if (!kernel_file_may_reach(offset + 1)) /* a write that only crosses the limit is cut short */
        return -1;

    ssize_t written = TEMP_FAILURE_RETRY(syscall(SYS_pwrite64, fd, bytes, size, offset));

    if (written > 0)
        __atomic_add_fetch(&own_bytes_written, written, __ATOMIC_RELAXED);
    return written;
}

void kernel_close(int fd)
{
    syscall(SYS_close, fd);
}

bool kernel_read_text(const char *path, char *text, size_t size)
{
    int fd = kernel_open(path, O_RDONLY);
    if (fd < 0)
        return false;

    ssize_t length = kernel_read(fd, text, size - 1);
    kernel_close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool kernel_peek(uintptr_t address, void *copy, size_t size)
{
    struct iovec to = {copy, size}, from = {(void *)address, size};
    ssize_t copied = process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0);

    /* Some containers forbid that call. */
    if (copied < 0 && errno != EFAULT) {
        int fd = kernel_open(PROC_SELF "mem", O_RDONLY);
        if (fd >= 0) {
            copied = syscall(SYS_pread64, fd, copy, size, address);
            kernel_close(fd);
        }
    }
    return copied == (ssize_t)size;
}

bool kernel_visit_folder(const char *path, void (*visit)(int fd, const char *name, void *context),
                         void *context)
{
    alignas(struct dirent64) char entries[4096];
    int fd = kernel_open(path, O_RDONLY | O_DIRECTORY);
    long length;

    if (fd < 0)
        return false;
    while ((length = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (entry->d_name[0] != '.')
                visit(fd, entry->d_name, context);
            at += entry->d_reclen;
        }
    }
    kernel_close(fd);
    return length == 0;
}

static void count_entry(int fd, const char *name, void *count)
{
    (void)fd, (void)name;
    ++*(int64_t *)count;
}

static int64_t count_entries(const char *folder)
{
    int64_t count = 0;
    return kernel_visit_folder(folder, count_entry, &count) ? count : -1;
}

/* Listing a folder is slow when it is long. stat() has the count too, where it has once agreed. */

int64_t kernel_count_descriptors(void)
{
    static bool stat_counts; /* from Linux 6.2 */
    struct stat status = {0};

    if (stat(PROC_SELF "fd", &status) == 0 && stat_counts)
        return status.st_size;

    int64_t listed = count_entries(PROC_SELF "fd");
    if (listed < 0)
        return -1;
    listed--; /* the listing's own */
    stat_counts = listed > 0 && status.st_size == listed;
    return listed;
}

int64_t kernel_count_threads(void)
{
    static bool stat_counts;
    struct stat status = {0};

    if (stat("/proc/self/task", &status) == 0 && stat_counts)
        return (int64_t)status.st_nlink - 2;

    int64_t listed = count_entries("/proc/self/task");
    stat_counts = listed > 0 && (int64_t)status.st_nlink - 2 == listed;
    return listed;
}

static int64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* How much the likely folders have filled, where they are on tmpfs. Some may count twice. */
static int64_t tmpfs_bytes_taken(void)
{
    static struct {
        const char *path;
        bool is_elsewhere; /* and so is never asked again, as that may take a network */
        int64_t free;
    } folders[] = {{.path = "."}, {.path = "/tmp"}, {.path = "/dev/shm"}};
    static int64_t taken;

    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        struct statfs system;
        if (folders[i].is_elsewhere || statfs(folders[i].path, &system) != 0 ||
            system.f_type != TMPFS_MAGIC) {
            folders[i].is_elsewhere = true;
            continue;
        }
        const int64_t now_free = (int64_t)system.f_bfree * system.f_bsize;
        taken += now_free < folders[i].free ? folders[i].free - now_free : 0;
        folders[i].free = now_free;
    }
    return taken;
}

int64_t kernel_bytes_written(void)
{
    char text[512];

    if (!kernel_read_text("/proc/self/io", text, sizeof text))
        return -1;
    /* The count for disks leaves out tmpfs, and that of calls takes in pipes and /dev/null. */
    const int64_t own = __atomic_load_n(&own_bytes_written, __ATOMIC_RELAXED);
    const int64_t to_disk = number_after(text, "\nwrite_bytes:") - own;
    const int64_t by_calls = number_after(text, "wchar:") - own, taken = tmpfs_bytes_taken();
    const int64_t to_memory = by_calls < taken ? by_calls : taken;

    return (to_disk > 0 ? to_disk : 0) + (to_memory > 0 ? to_memory : 0);
}

int64_t kernel_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int64_t kernel_thread_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
