#include "tracker/record_writer.h"

#include "record/protocol.h"
#include "tracker/allocator.h"
#include "tracker/kernel.h"
#include "tracker/own_memory.h"
#include "tracker/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

struct record *record;
static char path[PATH_MAX];
static bool open_failed, needs_flush;

static void path_in_folder(char result[static PATH_MAX], const char *name)
{
    snprintf(result, PATH_MAX, "%s/%s", settings.folder, name);
}

void record_copy_text(char *field, size_t size, const char *text)
{
    snprintf(field, size, "%s", text ? text : "");
}

void record_handshake(void)
{
    char loaded[PATH_MAX];

    path_in_folder(loaded, FILE_LOADED);
    mknod(loaded, S_IFREG | 0600, 0);
}

void record_fault(const char *format, ...)
{
    static bool reported;
    char link[PATH_MAX], text[512];
    va_list arguments;

    if (reported)
        return;
    reported = true;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started */
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    path_in_folder(link, FILE_FAULT);
    if (symlink(text, link) != 0 && errno != EEXIST)
        dprintf(STDERR_FILENO, "memslope: %s\n", text);
}

/* Takes the disk space now: a full disk would otherwise be a SIGBUS at some later store. */
static bool reserve(int fd, size_t from, size_t to)
{
    int error = fd < 0 ? errno : EINTR;

    while (error == EINTR)
        error = kernel_file_may_reach(to) ? posix_fallocate(fd, (off_t)from, (off_t)(to - from))
                                          : EFBIG;
    if (error)
        record_fault("cannot write the record in %s: %s", settings.folder, strerror(error));
    return !error;
}

static struct record_series *name_next_series(const char *name, enum unit unit)
{
    struct record_series *series = &record->series[record->series_count];

    /* Touching every page now keeps the record's share of the resident size known and constant. */
    memset(series, 0, sizeof *series);
    record_copy_text(series->name, sizeof series->name, name);
    series->unit = unit;
    __atomic_store_n(&record->series_count, record->series_count + 1, __ATOMIC_RELEASE);
    return series;
}

static void fill_header(void)
{
    memset(record, 0, sizeof *record);
    record->format = RECORD_FORMAT;
    record->rank = settings.rank;
    record->world_size = settings.world_size;
    record->pid = getpid();
    record->glibc_allocator = allocator.is_glibc;
    gethostname(record->host, sizeof record->host - 1);
    record_copy_text(record->program, sizeof record->program, program_invocation_short_name);
    for (enum builtin_metric metric = 0; metric < BUILTIN_METRICS; metric++)
        name_next_series(builtin_metric_name(metric), builtin_metric_unit(metric));
    memcpy(record->magic, RECORD_MAGIC, sizeof record->magic);
}

/* On these the command reads the very pages that we write, and a flush would only wait for a disk.
 */
static bool is_local(int fd)
{
    static const uint32_t local[] = {TMPFS_MAGIC, EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,
                                     BTRFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC};
    struct statfs system;

    if (fstatfs(fd, &system) != 0)
        return false;
    for (size_t i = 0; i < sizeof local / sizeof *local; i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

bool record_open(void)
{
    char name[48];

    if (open_failed)
        return false;
    snprintf(name, sizeof name, "%d.XXXXXX" FILE_RECORD_SUFFIX, settings.rank);
    path_in_folder(path, name);

    int fd = mkostemps(path, strlen(FILE_RECORD_SUFFIX), O_CLOEXEC);
    if (reserve(fd, 0, record_size(BUILTIN_METRICS))) {
        needs_flush = !is_local(fd);
        record = own_memory_map_file(fd, record_size(RECORD_MAX_SERIES));
        if (record)
            fill_header();
        else
            record_fault("cannot map the record in %s; is there a ulimit -v?", settings.folder);
    }
    if (fd >= 0)
        kernel_close(fd);
    open_failed = !record;
    return !open_failed;
}

const char *record_path(void)
{
    return path;
}

struct record_series *record_add_series(const char *name, enum unit unit)
{
    size_t count = record->series_count;

    if (count == RECORD_MAX_SERIES) {
        record_fault("the program has more than %d gauges", RECORD_MAX_GAUGES);
        return NULL;
    }
    int fd = kernel_open(path, O_RDWR);
    bool reserved = reserve(fd, record_size(count), record_size(count + 1));
    if (fd >= 0)
        kernel_close(fd);
    return reserved ? name_next_series(name, unit) : NULL;
}

void record_finish(enum record_state state, int exit_status)
{
    /* After vfork() the child has the parent's variables. */
    if (!record || record->pid != getpid() || record->state != RECORD_RUNNING)
        return;
    record->exit_status = exit_status;
    record->state = state;
    /* NFS sends a file's pages when it is closed, but not when a mapping of it ends. */
    if (needs_flush)
        syscall(SYS_msync, record, record_size(record->series_count), MS_SYNC);
}

void record_abandon(void)
{
    record = NULL;
    open_failed = false;
}
